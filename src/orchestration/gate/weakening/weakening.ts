import { clip } from '../../../protocol/text.ts';
import { stockOf } from '../stock.ts';
import { type Case, isLiteral, readTests, WHOLE_FILE } from './cases.ts';
import { type Change, changesSetup, partOf, reachedBy } from './setup.ts';

const MAX_CHARACTERS = 2_000_000;

/** Where runners look by default. Rust keeps tests in any file. */
const NAMED_AS_TEST =
  /[._-](?:test|spec)\.(?:[cm]?[jt]sx?|rb)$|(?:^|\/)test[^/]*\.(?:py|rb|c|cc|cpp|sh)$|_test\.(?:py|go|c|cc|cpp|sh|exs|dart)$|(?:Tests?|IT|\/Test\w*)\.(?:java|kt|cs|php)$|\.(?:rs|bats)$/;
/** Helpers there hold assertions too, and CMake's file lists the tests. */
const IN_TEST_FOLDER =
  /(?:^|\/)(?:tests?|__tests__|spec)(?:\/.*)?\.(?:[cm]?[jt]sx?|py|rb)$|(?:^|\/)CMakeLists\.txt$/;
const NOT_SEARCHED =
  /(?:^|\/)(?:node_modules|site-packages|testdata|fixtures|\.\w+)\/|(?:^|\/)_[^/]*\.go$/;
const EXPECTED_OUTPUT = /\.(?:snap|golden)$/;
/** Words whose change alters what an assertion demands. */
const DEMAND =
  /^(?:to[A-Z]|assert|refute|expect|is[A-Z_]|not|or$|ok$|[A-Z][A-Z_]+$)|[eE]qual|Error$/;

type Located = Case & { path: string };

/** They say which scripts the commands reach. */
export const MANIFESTS = ['package.json', 'Makefile'];

/** Tells the files that `findWeakening` needs to see. */
export function bearingOnTests(commands: string[], manifests: Change[]): (path: string) => boolean {
  const reached = reachedBy(commands, manifests);
  return (path) => bears(path, reached);
}

/**
 * The ways in which `changes` make the checks easier to pass, as sentences for a person.
 * An unchanged package.json or Makefile may be among them, to show which scripts the commands reach.
 */
export function findWeakening(changes: Change[], commands: string[]): string[] {
  const reached = reachedBy(commands, changes);
  const findings: string[] = [];
  const tests: Change[] = [];
  for (const change of changes.filter(({ before, after }) => before !== after)) {
    const { path, before = '', after = '' } = change;
    if (!bears(path, reached)) continue;
    if (Math.max(before.length, after.length) > MAX_CHARACTERS) {
      findings.push(`${path}: it is too large to compare`);
    } else if (EXPECTED_OUTPUT.test(path)) {
      const kept = new Set(after.split(/\r?\n/));
      const lost = before.split(/\r?\n/).some((line) => line && !kept.has(line));
      if (lost) findings.push(`${path}: the expected output was changed`);
    } else if (holdsTests(path) && (!partOf(path, reached) || hasCases(change))) {
      tests.push(change);
    } else if (changesSetup(change, reached)) {
      findings.push(`${path}: it decides how the checks run, and was ${fateOf(change)}`);
    }
  }
  return [...new Set([...findings, ...weakenedCases(tests)])];
}

function bears(path: string, reached: ReadonlySet<string>): boolean {
  return holdsTests(path) || EXPECTED_OUTPUT.test(path) || !!partOf(path, reached);
}

function holdsTests(path: string): boolean {
  return (NAMED_AS_TEST.test(path) || IN_TEST_FOLDER.test(path)) && !NOT_SEARCHED.test(path);
}

function hasCases({ path, before, after }: Change): boolean {
  return readTests(path, before ?? after ?? '').cases.some(({ name }) => name !== WHOLE_FILE);
}

function fateOf({ before, after }: Change): string {
  if (before === undefined) return 'created';
  return after === undefined ? 'deleted' : 'changed';
}

/** All files are compared as one, so that tests may move between them. */
function* weakenedCases(changes: Change[]): Generator<string> {
  // Where tests go by their names, a file that loses its name is no longer found.
  const byName = changes.some(({ path, after }) => after === undefined && NAMED_AS_TEST.test(path));
  const [earlier, later]: [Located[], Located[]] = [[], []];
  for (const { path, before, after } of changes) {
    const [was, is] = [readTests(path, before ?? ''), readTests(path, after ?? '')];
    const found = before !== undefined || !byName || NAMED_AS_TEST.test(path);
    for (const each of was.cases) earlier.push({ ...each, path });
    for (const each of found ? is.cases : []) later.push({ ...each, path });
    if (is.stops > was.stops && (is.cases.length > 0 || !path.endsWith('.rs'))) {
      yield `${path}: it now ends the run early, runs only some tests, or mocks what it tests`;
    }
    if (before && !after && was.cases.length === 0 && NAMED_AS_TEST.test(path)) {
      const moved = changes.some((other) => other.after === before);
      if (!moved && !path.endsWith('.rs')) yield `${path}: the file was removed`;
    }
  }

  const [oldForm, newForm] = [formOf(later), formOf(earlier)];
  const takeCheck = stockOf(later.flatMap(({ checks }) => checks.map(newForm)));
  const takeName = stockOf(later.map(({ name }) => name));
  const takeRunning = stockOf(later.map(({ name, escapes }) => `${name} ${escapes}`));
  const oldNames = new Set([WHOLE_FILE, ...earlier.map(({ name }) => name)]);
  const takeRenamed = stockOf(
    later.filter(({ name }) => !oldNames.has(name)).map(({ escapes }) => `${escapes}`),
  );

  for (const { path, name, checks, escapes } of earlier) {
    const subject = `${path}: the ${name === WHOLE_FILE ? 'file' : `test '${clip(name, 100)}'`}`;
    const intact = checks.filter((check) => !takeCheck(oldForm(check))).length === 0;
    const atMost = Array.from({ length: escapes + 1 }, (_, fewer) => escapes - fewer);
    if (!takeName(name)) {
      const renamed = intact && atMost.some((count) => takeRenamed(`${count}`));
      if (!renamed) yield `${subject} was removed`;
    } else if (!atMost.some((count) => takeRunning(`${name} ${count}`))) {
      yield `${subject} is now skipped, or can end early`;
    } else if (!intact) {
      yield `${subject} had an assertion changed or removed`;
    }
  }
}

/** Writes a check without the identifiers that the `other` side lacks: those were renamed. */
function formOf(other: Case[]): (check: string[]) => string {
  const shared = new Set(other.flatMap(({ checks }) => checks.flat()));
  const isRenamed = (token: string) =>
    /^[\w$]/.test(token) && !shared.has(token) && !isLiteral(token) && !DEMAND.test(token);
  return (check) => check.map((token) => (isRenamed(token) ? '_' : token)).join(' ');
}
