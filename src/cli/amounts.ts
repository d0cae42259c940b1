import { InvalidArgumentError } from 'commander';
import type { Budget } from '../protocol/budgets.ts';

const NUMBER = String.raw`(\d+(?:\.\d+)?|\.\d+)`;
const DOLLARS = new RegExp(String.raw`^\$?${NUMBER} ?(?:usd|\$|dollars?)?$`);
const COUNT = new RegExp(`^${NUMBER}([km])? ?(token|step)s?$`);
const DURATION = new RegExp(`^${NUMBER} ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)$`);

const FACTORS: Record<string, number> = { k: 1e3, m: 1e6 };
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const ADVICE =
  'Give dollars, tokens, steps or time, such as: 2.50 or "500k tokens, 40 steps, 30min".';

function millisecondsIn(text: string): number {
  const [, count, unit = ''] = DURATION.exec(text) ?? [];
  return Math.round(Number(count) * (UNIT_MS[unit.charAt(0)] ?? Number.NaN));
}

export function duration(text: string): number {
  const ms = millisecondsIn(text.trim().toLowerCase());
  if (ms > 0) return ms;
  throw new InvalidArgumentError('Give a time such as 90s, 30min, 2h or 1d.');
}

/** Limits with commas between them. The option may also be given several times. */
export function budget(text: string, earlier: Partial<Budget> = {}): Partial<Budget> {
  // "1,000 tokens" must not become a dollar and no tokens.
  const limits = text
    .toLowerCase()
    .replace(/(?<=\d)[,_](?=\d{3}(?![\d.]*[km]))/g, '')
    .split(',');
  const read = Object.fromEntries(limits.map((each) => limitIn(each.trim())));
  // As in "1,5", where the comma is a decimal point.
  if (Object.keys(read).length < limits.length) throw new InvalidArgumentError(ADVICE);
  return { ...earlier, ...read };
}

function limitIn(text: string): [keyof Budget, number] {
  const [, count, factor = '', unit] = COUNT.exec(text) ?? [];
  const readings: [keyof Budget, number][] = [
    ['usd', Number(DOLLARS.exec(text)?.[1])],
    [unit === 'step' ? 'steps' : 'tokens', Number(count) * (FACTORS[factor] ?? 1)],
    // A lone "m" could as well mean a million.
    ['minutes', /\d ?m$/.test(text) ? 0 : millisecondsIn(text) / 60_000],
  ];
  const limit = readings.find(([, amount]) => amount > 0);
  if (limit) return limit;
  throw new InvalidArgumentError(ADVICE);
}
