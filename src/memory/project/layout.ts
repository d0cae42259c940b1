import { join } from 'node:path';
import { listFolder } from '../../workspace/files.ts';
import { IgnoreRules } from '../../workspace/ignore-rules.ts';
import { unlessUnreadable } from '../../workspace/paths.ts';

const BUDGET_CHARACTERS = 900;
/** A longer list is rarely what a task needs, and would crowd out the other folders. */
const MAX_NAMES = 16;
/** These are opened first. */
const SOURCE = /^(?:src|lib|apps?|packages|cmd|internal|crates)\/$/;
/** Of these, only the size is told, so that the room goes to the code. */
const ASIDE =
  /^(?:docs?|examples?|samples?|benchmarks?|fixtures|testdata|vendor|third_party|assets|static|public)\/$/;
const MAX_FOLDERS_OPENED = 30;

interface Node {
  name: string;
  path: string;
  rules: IgnoreRules;
  /** The entries that are shown, and how many are not. */
  content?: { shown: Node[]; more: number };
}

/** The files in `directory`, as deep as a few hundred tokens allow. It spares the model a call. */
export function layoutOf(directory: string): string {
  let room = BUDGET_CHARACTERS;
  const top = open(directory, IgnoreRules.around(directory));
  const shown = top.filter(({ name }) => {
    room -= name.length + 1;
    return room >= 0;
  });

  const isSource = ({ name }: Node) => Number(SOURCE.test(name));
  const folders = shown.filter(isFolder).sort((a, b) => isSource(b) - isSource(a));
  for (const [index, folder] of folders.entries()) {
    if (room <= 0 || index === MAX_FOLDERS_OPENED) break;
    const entries = open(folder.path, folder.rules);
    const fits = (some: Node[]) => some.length <= MAX_NAMES && render(some).length < room;
    const choices = ASIDE.test(folder.name) ? [] : [entries, entries.filter(isFolder)];
    const shown = choices.find(fits) ?? [];
    folder.content = { shown, more: entries.length - shown.length };
    room -= render([folder]).length - folder.name.length;
    if (shown === entries) folders.push(...entries.filter(isFolder));
  }
  const more = top.length - shown.length;
  return render(shown) + (more > 0 ? ` and ${more} more` : '');
}

/** Folders come first: they say more about a project than its loose files do. */
function open(folder: string, inherited: IgnoreRules): Node[] {
  const rules = inherited.within(folder);
  return namesIn(folder)
    .map((name) => ({ name, path: join(folder, name.replace(/\/$/, '')), rules }))
    .filter((node) => !node.name.startsWith('.') && !rules.ignores(node.path, isFolder(node)))
    .sort((a, b) => Number(isFolder(b)) - Number(isFolder(a)));
}

function isFolder({ name }: Node): boolean {
  return name.endsWith('/');
}

/** A folder that is not ours to read is shown without its content. */
function namesIn(folder: string): string[] {
  return unlessUnreadable(() => listFolder(folder)) ?? [];
}

function render(nodes: Node[]): string {
  const inside = ({ content }: Node) => {
    if (content === undefined) return '';
    const { shown, more } = content;
    const rest = shown.length > 0 ? ` and ${more} more` : `${more} entries`;
    return `{${render(shown)}${more > 0 ? rest : ''}}`;
  };
  return nodes.map((node) => node.name + inside(node)).join(' ');
}
