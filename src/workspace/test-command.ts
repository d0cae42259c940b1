import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AgencyError, messageOf } from '../protocol/errors.ts';
import { isFolder } from './paths.ts';
import { PROJECT_CONFIG } from './project.ts';

const PYTHON_TEST = /(^|\/)test[^/]*\.py$|_test\.py$/;

/** How the project in `root` runs its tests, going by its files. `searchPath` is the user's PATH. */
export function detectTestCommand(root: string, searchPath = ''): string | undefined {
  const has = (name: string) => existsSync(join(root, name));

  if (hasTestScript(root)) {
    if (has('pnpm-lock.yaml')) return 'pnpm test';
    if (has('yarn.lock')) return 'yarn test';
    return has('bun.lock') || has('bun.lockb') ? 'bun run test' : 'npm test';
  }
  if (has('Cargo.toml')) return 'cargo test';
  if (has('go.mod')) return 'go test ./...';
  if (has('pom.xml')) return 'mvn --offline --batch-mode test';
  if (has('gradlew')) return './gradlew --offline test';
  if (/^test\s*:(?!=)/m.test(read(root, 'Makefile') || read(root, 'makefile'))) return 'make test';

  const runner = pythonRunner(root);
  return runner && `${pythonOf(root, searchPath.split(':'))} -m ${runner}`;
}

function hasTestScript(root: string): boolean {
  try {
    const script: unknown = JSON.parse(read(root, 'package.json') || '{}')?.scripts?.test;
    return typeof script === 'string' && script.trim() !== '' && !/no test specified/.test(script);
  } catch (error) {
    // To guess "no tests" here would let a task pass unverified.
    const fault = `${join(root, 'package.json')} is not valid JSON: ${messageOf(error)}`;
    throw new AgencyError('config', `${fault}\nMend it, or set test_command in ${PROJECT_CONFIG}.`);
  }
}

function pythonRunner(root: string): string | undefined {
  const configured =
    ['pytest.ini', 'conftest.py'].some((name) => existsSync(join(root, name))) ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((name) => /pytest/.test(read(root, name)));
  if (configured) return 'pytest -q';

  const tests = ['tests', 'test', '.'].flatMap((folder) => {
    const path = join(root, folder);
    if (!isFolder(path)) return [];
    const names = readdirSync(path, { recursive: folder !== '.', encoding: 'utf8' });
    return names.filter((name) => PYTHON_TEST.test(name)).map((name) => ({ folder, name }));
  });
  const [first] = tests;
  if (!first) return undefined;

  // unittest needs no install, but it passes over any test that is not laid out its way.
  const plain = tests.every(({ folder, name }) => {
    const source = read(root, join(folder, name));
    const found = folder === first.folder && /^test[^/]*$/.test(name);
    return found && /TestCase/.test(source) && !/pytest|^def test/m.test(source);
  });
  return plain ? `unittest discover -s ${first.folder}` : 'pytest -q';
}

/** An active virtualenv comes first, then the project's own. */
function pythonOf(root: string, searchPath: string[]): string {
  const finds = (name: string) => searchPath.some((folder) => existsSync(join(folder, name)));
  const own = ['.venv/bin/python', 'venv/bin/python'].find((name) => existsSync(join(root, name)));
  if (own && !finds('../pyvenv.cfg')) return own;
  return finds('python3') ? 'python3' : 'python';
}

function read(root: string, name: string): string {
  const file = join(root, name);
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : '';
}
