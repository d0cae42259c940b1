import type { Counts } from './format.ts';

/** The runners' words for each count, in the order in which they are told. */
const WORDS = {
  failed: 'fail|failed|failing|failures?|unexpected successes',
  errors: 'errors?|exceptions?',
  cancelled: 'cancelled',
  passed: 'pass|passed|passing',
  skipped: 'skipped|pending|ignored',
  warnings: 'warnings?',
  run: 'ran|run|examples?',
};
const ANY_WORD = Object.values(WORDS).join('|');
const COUNT = new RegExp(
  `\\b(\\d+) (${ANY_WORD})\\b|(?<!expected )\\b(${ANY_WORD})(?:: +|=| +)(\\d+)\\b`,
  'gi',
);
const NAMES = Object.entries(WORDS).map(([name, words]) => {
  return { name, pattern: new RegExp(`^(?:${words})$`, 'i') };
});

const DURATION = /\b(?:(\d+):)?(\d+(?:\.\d+)?) ?(ms|s|seconds|m|min)\b|duration_ms ([\d.]+)/;

export function countsIn(totals: readonly string[]): Counts {
  const counts: Counts = Object.fromEntries(NAMES.map(({ name }) => [name, 0]));
  for (const match of totals.join('\n').matchAll(COUNT)) {
    const word = match[2] ?? match[3] ?? '';
    const { name = '' } = NAMES.find(({ pattern }) => pattern.test(word)) ?? {};
    counts[name] = (counts[name] ?? 0) + Number(match[1] ?? match[4]);
  }
  return counts;
}

export function countsFailures(counts: Counts): boolean {
  return Object.entries(counts).some(
    ([name, count]) => count && /failed|errors|cancelled/.test(name),
  );
}

/** How many cases passed or failed. Some runners count the skipped among those that they ran. */
export function casesRun({ run = 0, skipped = 0, passed, failed = 0 }: Counts): number | undefined {
  if (passed === undefined) return undefined;
  return run > 0 ? run - skipped : passed + failed;
}

export function secondsIn(lines: readonly string[]): number | undefined {
  const times = lines.flatMap((line) => {
    const [found, minutes, amount, unit = 'ms', milliseconds] = DURATION.exec(line) ?? [];
    if (!found) return [];
    if (minutes) return Number(minutes) * 60 + Number(amount);
    return Number(amount ?? milliseconds) * (unit === 'ms' ? 0.001 : unit[0] === 'm' ? 60 : 1);
  });
  return times.length > 0 ? times.reduce((sum, time) => sum + time) : undefined;
}
