import { readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { clip, tagged } from '../../protocol/text.ts';
import { isWithin, unlessUnreadable } from '../../workspace/paths.ts';
import { wholeProject } from '../../workspace/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textAt } from './texts.ts';

/** Of one folder's files, only the first counts. */
const NAMES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_CHARACTERS = 32_000;
const MAX_FOLDERS = 50;
/** A line that stands for another file. */
const IMPORT = /^@(\S+)$/gm;
const MAX_IMPORTS = 10;

export interface RuleFile {
  /** Absolute. */
  file: string;
  text: string;
}

/** Those from the top of the repository down to the working folder, in any letter case. */
export function rulesAround(workspace: Workspace): RuleFile[] {
  const { root, directory } = workspace.spec;
  return foldersBetween(wholeProject(root), directory).flatMap((folder) => {
    const entries = unlessUnreadable(() => readdirSync(folder)) ?? [];
    const spelled = (name: string) =>
      entries.filter((entry) => entry.toLowerCase() === name.toLowerCase()).sort();
    return firstIn(folder, NAMES.flatMap(spelled), workspace);
  });
}

/** Those on the way to these files, beyond `rulesAround`. An `agents.md` there is more likely a page. */
export function rulesAbove(paths: readonly string[], workspace: Workspace): RuleFile[] {
  const { root, directory } = workspace.spec;
  const own = [...new Set(paths.map((path) => dirname(resolve(root, path))))].slice(0, MAX_FOLDERS);
  return [...new Set(own.flatMap((folder) => foldersBetween(root, folder)))]
    .filter((folder) => !isWithin(folder, directory) && !folder.includes('/node_modules'))
    .flatMap((folder) => firstIn(folder, NAMES, workspace));
}

export function describeRules({ file, text }: RuleFile, directory: string): string {
  const rest = text.length > MAX_CHARACTERS ? '\n[Cut here. read_file has the rest.]' : '';
  const from = ` from=${JSON.stringify(relative(directory, file))}`;
  return tagged('rules', clip(text, MAX_CHARACTERS) + rest, from);
}

function firstIn(folder: string, names: readonly string[], workspace: Workspace): RuleFile[] {
  for (const file of names.map((name) => join(folder, name))) {
    const text = textAt(file, workspace)?.trim();
    let imports = 0;
    const expand = (line: string, path: string) =>
      (imports++ < MAX_IMPORTS && textAt(resolve(folder, path), workspace)?.trim()) || line;
    if (text) return [{ file, text: text.replace(IMPORT, expand) }];
  }
  return [];
}

function foldersBetween(top: string, bottom: string): string[] {
  if (!isWithin(top, bottom)) return [];
  const names = relative(top, bottom).split('/').filter(Boolean);
  return [top, ...names.map((_, depth) => join(top, ...names.slice(0, depth + 1)))];
}
