// How well digests keep the failure: on labelled CI logs, on real test outputs, and in a long log.
// docs/digests.md has the method. Tune on the development half alone.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { logChunks, plainLines, shareInside } from './log-chunks.js';
import { load } from './source.js';
import { countTokens } from './tokens.js';

const MAX_TOKENS = 600;

const { values: options } = parseArgs({
  options: {
    logchunks: { type: 'string' },
    'test-outputs': { type: 'string' },
    half: { type: 'string', default: 'development' },
    show: { type: 'boolean' },
  },
});
const { digest, digestLog } = await load('memory/digest.ts');

function scoreLogChunks(checkout) {
  const scored = logChunks(checkout, options.half).map(({ path, log, lines }) => {
    const { text } = digest(log, 'log1');
    const tokens = countTokens(text);
    const share = tokens <= MAX_TOKENS ? shareInside(lines, text) : 0;
    const fits = countTokens(lines.join('\n')) <= MAX_TOKENS;
    if (options.show && fits && share < 1)
      console.log(`${path}: ${share.toFixed(2)}, ${tokens} tokens`);
    return { tokens, share, fits };
  });
  const part = (test) => `${((100 * scored.filter(test).length) / scored.length).toFixed(1)}%`;
  console.table({
    [`LogChunks, ${options.half} half: logs`]: scored.length,
    'every line of the chunk is in the digest': part(({ share }) => share === 1),
    'the chunk alone would fit': part(({ fits }) => fits),
    'half of its lines are in': part(({ share }) => share >= 0.5),
    'any of its lines is in': part(({ share }) => share > 0),
    'the digest is too long, which counts as a miss': part(({ tokens }) => tokens > MAX_TOKENS),
    'median tokens': scored.map(({ tokens }) => tokens).sort((a, b) => a - b)[scored.length >> 1],
  });
}

/** The data set names a case as its own parser did: up to the first space, or by its description. */
function aliasesOf({ name, line }, log) {
  const unittest = /^\w+ \([\w.]+\)/.exec(name)?.[0];
  if (unittest) return [unittest, plainLines(log[line])[0]];
  return [name, name.split(' ')[0], /^\S+\.py:(\w+)$/.exec(name)?.[1]];
}

function scoreTestOutputs(checkout) {
  const outputs = readdirSync(join(checkout, 'logs'), { recursive: true })
    .filter((file) => file.endsWith('test_output.txt'))
    .map((file) => join(checkout, 'logs', file));
  const table = {
    'test outputs': outputs.length,
    'agree with the labels': 0,
    'have as many names as the runner counts': 0,
    'tokens before': 0,
    'tokens after': 0,
  };
  for (const file of outputs) {
    const log = readFileSync(file, 'utf8');
    const [[id, report]] = Object.entries(
      JSON.parse(readFileSync(join(dirname(file), 'report.json'))),
    );
    const labelled = (side) => Object.values(report.tests_status).flatMap((group) => group[side]);
    const { failures, text } = digestLog(Buffer.from(log));
    const names = new Set(failures.flatMap((failure) => aliasesOf(failure, log.split('\n'))));
    const missed = labelled('failure').filter((name) => !names.has(name));
    const wrong = labelled('success').filter((name) => names.has(name));
    const [heading] = text.split('\n');
    const counted = [...heading.matchAll(/(\d+) (?:failed|error)/g)].reduce(
      (sum, [, n]) => sum + Number(n),
      0,
    );
    table['agree with the labels'] += Number(missed.length + wrong.length === 0);
    table['have as many names as the runner counts'] += Number(counted === failures.length);
    table['tokens before'] += countTokens(log);
    table['tokens after'] += countTokens(text);
    if (missed.length + wrong.length > 0 || counted !== failures.length)
      console.log(id, {
        heading,
        named: failures.length,
        missed: missed.slice(0, 3),
        wrong: wrong.slice(0, 3),
      });
  }
  console.table(table);
}

function scoreLongLog() {
  const result = (n) =>
    n === 1500
      ? `not ok ${n} - expected 3 to equal 4`
      : `ok ${n} - handles case ${n} (${n % 23}ms)`;
  const log = [
    ...Array.from({ length: 2999 }, (_, i) => result(i + 1)),
    '# tests 2999, pass 2998, fail 1',
  ];
  const { text } = digest(log.join('\n'), 'log1');
  console.log(`A failure at line 1,500 of 3,000, in ${countTokens(text)} tokens:\n${text}`);
}

if (options.logchunks) scoreLogChunks(options.logchunks);
if (options['test-outputs']) scoreTestOutputs(options['test-outputs']);
scoreLongLog();
