// What the model does in each scenario of bench/context.js. A script yields a call, and gets its result.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const PROJECT = 'mongoose@8.24.15';
const FILES = [
  'lib/utils.js',
  'lib/types/array/methods/index.js',
  'lib/aggregate.js',
  'lib/helpers/populate/getModelsMapForPopulate.js',
  'lib/schema/string.js',
  'lib/schema/array.js',
];

export const FAILURE = 'FAILURE_IN_MIDDLE';
/** Prints 3,000 lines with one failure in the middle. */
export const TEST_PROGRAM = `for (let i = 1; i < 3000; i++) {
  const passed = \`ok \${i} - suite \${i % 37} handles case \${i} correctly (\${i % 23}ms)\`;
  console.log(i === 1500 ? 'not ok 1500 - ${FAILURE} expected 3 to equal 4' : passed);
}
console.log('# tests 2999, pass 2998, fail 1');
`;

/** What a model asks for when it knows where a function starts, and not where it ends. */
const WINDOW_LINES = 60;
const MAX_READS = 12;
const HEAD =
  /^(?:([\w.$]+) = (?:async )?function\b|function (\w+)| {2}(?!if|for|while|switch)([\w$]+)\(.*\) \{$)/;

/** Each file, with the function whose head is nearest to its middle line. */
function sourcesIn(project) {
  return FILES.map((path) => {
    const lines = readFileSync(join(project, path), 'utf8').split('\n');
    const distance = (at) => Math.abs(at - lines.length / 2);
    const heads = [...lines.keys()].filter((at) => HEAD.test(lines[at]));
    const [first] = heads.sort((a, b) => distance(a) - distance(b));
    const head = lines[first];
    const last = lines.findIndex(
      (line, at) => at > first && line.startsWith(`${/^ */.exec(head)}}`),
    );
    const name = HEAD.exec(head).slice(1).find(Boolean);
    return { path, lines, name, head, body: lines.slice(first, last + 1) };
  });
}

/** Some agents send their results as JSON. */
const unescaped = (result) => result.replace(/\\["\\n]/g, (pair) => JSON.parse(`"${pair}"`));

/** The index of the first of `lines` that is in no result. A short line proves nothing. */
function firstUnseen(lines, results) {
  const seen = results + unescaped(results);
  return lines.findIndex((line) => line.trim().length > 12 && !seen.includes(line.trim()));
}

/** Reads on from where the results stop, as long as some of `wanted` is missing. */
function* readOn(agent, { path, lines }, wanted, seen) {
  for (let reads = 0; firstUnseen(wanted, seen) >= 0; reads++) {
    if (reads === MAX_READS) throw new Error(`${path} was never shown: ${seen.slice(-500)}`);
    seen += yield agent.read(path, { first: firstUnseen(lines, seen) + 1, last: lines.length });
  }
}

/** The file and the line at which a search shows `head`. */
function placeIn(result, head) {
  const rows = `${result}\n${unescaped(result)}`.split('\n').filter((row) => !row.includes('\\n'));
  const signature = head.replace(/ \{$/, '').trim();
  // After a dot, it would be a call.
  const at = rows.findIndex((row) =>
    /[ :]$/.test(row.slice(0, Math.max(0, row.indexOf(signature)))),
  );
  if (at < 0) throw new Error(`The search did not show ${head}: ${result}`);
  const before = [...rows.slice(0, at), rows[at].split(signature)[0]].join('\n');
  const path = before.match(/[\w/.-]+\.js\b/g).at(-1);
  return { path, line: Number(before.match(/\d+/g).at(-1)) };
}

/** Three edits, and the tests twice. */
function* fix(agent, sources) {
  for (const { path, head } of sources.slice(0, 3))
    yield agent.edit(path, head, `${head} // edited`);
  yield agent.shell('node fake-test.js');
  yield agent.shell('node fake-test.js');
}

/** One search, and six files read whole. `atOnce` asks an agent that has outlines for all lines. */
function* wholeFiles(agent, project, atOnce) {
  const sources = sourcesIn(project);
  yield agent.search('isMongooseArray', 'lib');
  for (const source of sources) {
    const all = atOnce && agent.readSymbol ? { first: 1, last: '' } : undefined;
    yield* readOn(agent, source, source.lines, yield agent.read(source.path, all));
  }
  yield* fix(agent, sources);
}

function* readByDefault(agent, source, seen) {
  const result = yield agent.read(source.path);
  const isOutline = result.startsWith('[outline') && result.includes(source.name);
  const symbol = isOutline ? yield agent.readSymbol(source.path, source.name) : '';
  yield* readOn(agent, source, source.body, seen + result + symbol);
}

function* readByRange(agent, { path, name, body }, seen, line) {
  if (agent.readSymbol) seen += yield agent.readSymbol(path, name);
  for (let reads = 0; firstUnseen(body, seen) >= 0; reads++) {
    if (reads === MAX_READS) throw new Error(`${name} was never shown: ${seen.slice(-500)}`);
    const first = line + reads * WINDOW_LINES;
    seen += yield agent.read(path, { first, last: first + WINDOW_LINES - 1 });
  }
}

/** Searches for each function by its name, and reads until it has seen all of it. */
function* findAndFix(agent, project, read) {
  const sources = sourcesIn(project);
  for (const source of sources) {
    const hits = yield agent.search(source.name.replaceAll('$', '\\$'), 'lib');
    const { path, line } = placeIn(hits, source.head);
    if (!source.path.endsWith(path) && !path.endsWith(source.path)) {
      throw new Error(`The search for ${source.name} led to ${path}.`);
    }
    if (firstUnseen(source.body, hits) >= 0) yield* read(agent, source, hits, line);
  }
  yield* fix(agent, sources);
}

/** The calls with which every script ends. */
export const FIX_CALLS = 5;

export const SCENARIOS = {
  'Whole files, default reads': (agent, project) => wholeFiles(agent, project, false),
  'Whole files, asked for whole': (agent, project) => wholeFiles(agent, project, true),
  'Find and fix, default reads': (agent, project) => findAndFix(agent, project, readByDefault),
  'Find and fix, by range': (agent, project) => findAndFix(agent, project, readByRange),
};
