import { join } from 'node:path';
import { listFolder } from '../workspace/files.ts';
import { IgnoreRules } from '../workspace/ignore-rules.ts';

const BUDGET_CHARACTERS = 900;
const MAX_FOLDERS_OPENED = 40;

/** The files in `directory`, as deep as a few hundred tokens allow. It spares the model a call. */
export function layoutOf(directory: string): string {
  const top = open(directory, IgnoreRules.around(directory));
  let room = BUDGET_CHARACTERS;
  const shown = top.filter(({ name }) => {
    room -= name.length + 1;
    return room >= 0;
  });

  const waiting = shown.filter(isFolder);
  for (const [index, folder] of waiting.entries()) {
    if (room <= 0 || index === MAX_FOLDERS_OPENED) break;
    const children = open(folder.path, folder.rules);
    const size = children.reduce((sum, { name }) => sum + name.length + 1, 2);
    if (size > room) continue;
    room -= size;
    folder.children = children;
    waiting.push(...children.filter(isFolder));
  }
  const more = top.length - shown.length;
  return render(shown) + (more > 0 ? ` and ${more} more` : '');
}

interface Node {
  name: string;
  path: string;
  rules: IgnoreRules;
  children?: Node[];
}

const isFolder = ({ name }: Node) => name.endsWith('/');

function open(folder: string, inherited: IgnoreRules): Node[] {
  const rules = inherited.within(folder);
  return namesIn(folder)
    .map((name) => ({ name, path: join(folder, name.replace(/\/$/, '')), rules }))
    .filter((node) => !node.name.startsWith('.') && !rules.ignores(node.path, isFolder(node)));
}

function namesIn(folder: string): string[] {
  try {
    return listFolder(folder);
  } catch {
    // A folder that is not ours to read is shown without its content.
    return [];
  }
}

function render(nodes: Node[]): string {
  return nodes
    .map(({ name, children }) => (children?.length ? `${name}{${render(children)}}` : name))
    .join(' ');
}
