import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Language, type Node, Parser } from 'web-tree-sitter';

/** The build copies these files beside the bundle. Run from source, they are in their packages. */
function locate(specifier: string): string {
  const copy = join(import.meta.dirname, 'grammars', basename(specifier));
  return existsSync(copy) ? copy : createRequire(import.meta.url).resolve(specifier);
}

/** V8 takes up to 250 MB to optimise the lexer of such a one, and more time than that saves. */
const LARGE_GRAMMAR = 2_000_000;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function load(grammar: string): Promise<Parser> {
  runtime ??= Parser.init({ locateFile: () => locate('web-tree-sitter/web-tree-sitter.wasm') });
  await runtime;
  const file = locate(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  if (statSync(file).size > LARGE_GRAMMAR) {
    setFlagsFromString('--no-wasm-dynamic-tiering');
    setFlagsFromString('--no-wasm-tier-up');
  }
  const language = await Language.load(file);
  return new Parser().setLanguage(language);
}

/** What `read` makes of the syntax tree, which is freed after it. Nothing if parsing takes too long. */
export async function withTree<T>(
  grammar: string,
  text: string,
  read: (root: Node) => T,
): Promise<T | undefined> {
  const loading = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;

  const deadline = performance.now() + 1000 + text.length / 1000;
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    // Otherwise the next text would be taken for the rest of this one.
    parser.reset();
    return undefined;
  }
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
