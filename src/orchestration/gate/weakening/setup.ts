import { basename } from 'node:path';

export interface Change {
  path: string;
  before?: string;
  after?: string;
}

/** The part of a file that decides how checks run. */
type Part = (text: string, reached: ReadonlySet<string>) => string;

const whole: Part = (text) => text || '(empty)';
/** A file that a command names may just as well be what it tests. */
const ifScript: Part = (text) => (text.startsWith('#!') ? text : '');
const matches = (pattern: RegExp) => (text: string) => text.match(pattern)?.join('\n') ?? '';
const sections = (header: RegExp) => (text: string) =>
  text
    .split(/^(?=\[)/m)
    .filter((section) => header.test(section))
    .join('');

const RUNNER_KEYS = 'jest mocha ava tap vitest nyc c8 eslintConfig eslintIgnore workspaces';

/** The first pattern that fits a path applies. */
const PARTS: [RegExp, Part][] = [
  [/(?:^|\/)(?:node_modules\/(?!\.(?!bin\/))|site-packages\/(?!.*\.pyc$))/, whole],
  [/(?:^|\/)package\.json$/, packageSettings],
  [/(?:^|\/)(?:[Mm]akefile|GNUmakefile|[Jj]ustfile)$|\.mk$/, recipes],
  [/(?:^|\/)(?:jest|vitest|ava|karma|playwright|eslint)\.(?:conf|setup|workspace)[\w.]*$/, whole],
  [/(?:^|\/)(?:\.(?:mocharc|eslintrc|eslintignore|nycrc|c8rc|taprc)[\w.]*|mocha\.opts)$/, whole],
  [
    /(?:^|\/)\.?(?:(?:pytest|mypy|ruff|clippy|nextest)\.(?:ini|toml)|biome\.jsonc?|(?:golangci|rubocop)\.ya?ml)$/,
    whole,
  ],
  [
    /(?:^|\/)(?:\.rspec|\.flake8|\.coveragerc|phpunit\.xml[\w.]*|noxfile\.py|\.mvn\/\w+\.config)$/,
    whole,
  ],
  [/^(?:src\/)?(?:pytest|unittest)(?:\.py|\/__\w+__\.py)$|(?:site|user)customize\.py$/, whole],
  [/(?:^|\/)(?:(?:run[-_]?)tests?\.\w+|tests?\.sh|(?:bin|scripts?)\/test)$/, whole],
  [/(?:^|\/)vite\.config\.\w+$/, matches(/\btest: ?\{[\s\S]*/)],
  [
    /(?:^|\/)tsconfig[\w.]*\.json$/,
    matches(/"(?:strict|no[A-Z]|checkJs)\w*": ?\w+|"exclude":[^\]]*/g),
  ],
  [
    /(?:^|\/)conftest\.py$/,
    matches(
      /^(?:def pytest_|collect_ignore|pytest_plugins).*(?:\n[ \t\r\]].*|\n$)*|\b(?:_?exit|skip|xfail)\(/gm,
    ),
  ],
  [
    /(?:^|\/)(?:pyproject\.toml|setup\.cfg|tox\.ini)$/,
    sections(/^\[(?:tool[.:])?(?:pytest|testenv|mypy|ruff|flake8|pyright|coverage)/),
  ],
  [
    /(?:^|\/)Cargo\.toml$/,
    matches(
      /^(?:(?:auto|doc)?tests?|harness) ?= ?false|^(?:default-members|required-features).*/gm,
    ),
  ],
  [/(?:^|\/)\.cargo\/config(?:\.toml)?$/, matches(/^(?:runner|rustc\S*) ?=.*/gm)],
  [/(?:^|\/)pom\.xml$/, surefireSettings],
  [
    /\.gradle(?:\.kts)?$/,
    matches(/\b(?:ignoreFailures|(?:ex|in)clude(?:T\w+|[ (]["']\*)|onlyIf|enabled ?= ?false).*/g),
  ],
  [
    /(?:^|\/)\.(?:npmrc|yarnrc)$/,
    matches(/^[ \t]*(?:script-shell|node-options|ignore-scripts).*/gm),
  ],
];

/** The words of the commands, and of the scripts and recipes that they lead to. */
export function reachedBy(commands: string[], changes: Change[]): Set<string> {
  const bodies = new Map<string, string>();
  for (const { path, before = '' } of changes) {
    const part = listedPart(path);
    const entries =
      part === packageSettings ? scriptsOf(before) : part === recipes ? rulesOf(before) : [];
    for (const [name, body] of entries) bodies.set(name, `${bodies.get(name) ?? ''} ${body}`);
  }
  const reached = new Set(commands.flatMap(wordsOf));
  if (reached.has('make')) reached.add('all');
  for (const word of reached) {
    const called = [word, `pre${word}`, `post${word}`].flatMap((name) => bodies.get(name) ?? []);
    for (const next of called.flatMap(wordsOf)) reached.add(next);
  }
  return reached;
}

export function partOf(path: string, reached: ReadonlySet<string>): Part | undefined {
  const listed = listedPart(path);
  if (listed || !reached.has(path)) return listed;
  const script = /\.(?:sh|bash)$|^(?:scripts?|tools|bin)\//.test(path);
  if (script || /test|check/i.test(basename(path))) return whole;
  return path.includes('.') ? undefined : ifScript;
}

export function changesSetup({ path, before, after }: Change, reached: Set<string>): boolean {
  const part = partOf(path, reached);
  const essence = (text?: string) =>
    text === undefined
      ? ''
      : part?.(text, reached)
          .replaceAll("'", '"')
          .replace(/\s|[,;](?=\s*(?:[\]}]|$))/gm, '');
  return part !== undefined && essence(before) !== essence(after);
}

function listedPart(path: string): Part | undefined {
  return PARTS.find(([pattern]) => pattern.test(path))?.[1];
}

function wordsOf(command: string): string[] {
  return command.split(/[\s"'`;&|(){}$=@]+/).map((word) => word.replace(/^(?:\.\/|npm:)/, ''));
}

function packageSettings(text: string, reached: ReadonlySet<string>): string {
  const globs = [...reached].filter((word) => /.:\*+$/.test(word));
  const scripts = scriptsOf(text).filter(
    ([name]) =>
      reached.has(name) ||
      reached.has(name.replace(/^(?:pre|post)/, '')) ||
      globs.some((glob) => name.startsWith(glob.replaceAll('*', ''))),
  );
  const manifest = parsed(text);
  const settings = RUNNER_KEYS.split(' ').flatMap((key) => manifest[key] ?? []);
  return [...scripts.sort(), ...settings].map((entry) => JSON.stringify(entry)).join('');
}

function recipes(text: string, reached: ReadonlySet<string>): string {
  if (!reached.has('make') && !reached.has('just')) return '';
  const applies = (name: string) =>
    reached.has(name) || /^(?:\.IGNORE|\.?SHELL\w*|MAKEFLAGS)$/.test(name);
  return rulesOf(text)
    .filter(([name]) => applies(name))
    .join('\n');
}

function surefireSettings(text: string): string {
  const plugins = text
    .split('</plugin>')
    .filter((part) => /(?:surefire|failsafe)-plugin/.test(part));
  const settings = plugins.flatMap(
    (plugin) => plugin.split('<plugin>').at(-1)?.split('<configuration').slice(1) ?? [],
  );
  const properties = matches(/<(?:skipTests|maven\.test\.[\w.]+|testSourceDirectory)>[^<]*/g);
  return [...settings.map((rest) => rest.split('</configuration>')[0]), properties(text)].join('');
}

function scriptsOf(text: string): [string, string][] {
  return Object.entries(parsed(text).scripts ?? {}).map(([name, body]) => [name, String(body)]);
}

/** A makefile's targets and variables, each with its text. */
function rulesOf(text: string): [string, string][] {
  const rules = text.matchAll(
    /^([\w./-][\w./ -]{0,200})([:?+]?[:=](?:\\\r?\n|.)*(?:[\r\n]+[\t ].*)*)/gm,
  );
  return [...rules].flatMap(([, names = '', body = '']) =>
    names
      .trim()
      .split(' ')
      .map((name): [string, string] => [name, body]),
  );
}

function parsed(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text.trim()));
  } catch {
    return {};
  }
}
