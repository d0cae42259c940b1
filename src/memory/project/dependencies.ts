import { join } from 'node:path';
import { isObject } from '../../protocol/parts.ts';
import { clip, listed } from '../../protocol/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textAt } from './texts.ts';

const MOST_NAMES = 16;

const toml = async (text: string) => (await import('smol-toml')).parse(text);
const found = (pattern: RegExp) => (text: string) =>
  [...text.matchAll(pattern)].map(([, name]) => name);

/** For each manifest, how to find the names in it. */
const MANIFESTS: Record<string, (text: string) => Promise<unknown[]> | unknown[]> = {
  'package.json': (text) => namesAt(JSON.parse(text), 'dependencies', 'devDependencies'),
  'composer.json': (text) => namesAt(JSON.parse(text), 'require', 'require-dev'),
  'Cargo.toml': async (text) => namesAt(await toml(text), 'dependencies', 'workspace.dependencies'),
  'pyproject.toml': async (text) =>
    namesAt(await toml(text), 'project.dependencies', 'tool.poetry.dependencies'),
  'requirements.txt': found(/^([a-z][\w.-]*)(?![\w.+-]*:)/gim),
  'go.mod': found(/^(?:require |\t)([\w.~/-]+) v\S+$/gm),
  Gemfile: found(/^[ \t]*gem ['"]([\w.-]+)/gm),
  'pom.xml': found(/<dependency>\s*<groupId>[^<]*<\/groupId>\s*<artifactId>([\w.-]+)/g),
};

/** The libraries that the project names, so that an agent builds on those. */
export async function dependenciesOf(workspace: Workspace): Promise<string> {
  const names = new Set<string>();
  for (const [file, read] of Object.entries(MANIFESTS)) {
    const text = textAt(join(workspace.spec.root, file), workspace);
    try {
      for (const name of text ? await read(text) : []) names.add(clip(String(name), 60));
    } catch {
      // To mend a broken manifest may be the very task.
    }
  }
  return listed(
    [...names].filter((name) => !name.startsWith('@types/')),
    ' ',
    MOST_NAMES,
  );
}

/** From the first of `paths` that has any: a table of names, or a list such as ["flask>=3"]. */
function namesAt(manifest: unknown, ...paths: string[]): unknown[] {
  const lists = paths.map((path) => {
    const inside = (outer: unknown, key: string) => (isObject(outer) ? outer[key] : undefined);
    const value = path.split('.').reduce(inside, manifest);
    if (Array.isArray(value)) return value.flatMap((entry) => /^[\w.-]+/.exec(entry) ?? []);
    return Object.keys(isObject(value) ? value : {});
  });
  return lists.find((names) => names.length > 0) ?? [];
}
