import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from 'web-tree-sitter';

/** Node has it, and its types do not. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => object;
  RuntimeError: ErrorConstructor;
};

/** In pages of 64 KiB: 32 MiB to 256 MiB. Some short broken texts would take all that there is. */
const MEMORY = { initial: 512, maximum: 4096 };
/** V8 takes up to 250 MB to optimise the lexer of such a one, and more time than that saves. */
const LARGE_GRAMMAR = 2_000_000;

/** The build copies these files beside the bundle. Run from source, they are in their packages. */
function locate(specifier: string, name = basename(specifier)): string {
  const copy = join(import.meta.dirname, 'grammars', name);
  return existsSync(copy) ? copy : createRequire(import.meta.url).resolve(specifier);
}

/** One instance of the library, with its own memory and the parsers that it has loaded. */
class Runtime {
  readonly #library = startLibrary();
  readonly #parsers = new Map<string, Promise<TreeSitter.Parser>>();

  parserFor(grammar: string): Promise<TreeSitter.Parser> {
    const parser = this.#parsers.get(grammar) ?? this.#load(grammar);
    this.#parsers.set(grammar, parser);
    return parser;
  }

  async #load(grammar: string): Promise<TreeSitter.Parser> {
    const { Language, Parser } = await this.#library;
    const file = locate(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    if (statSync(file).size > LARGE_GRAMMAR) {
      setFlagsFromString('--no-wasm-dynamic-tiering');
      setFlagsFromString('--no-wasm-tier-up');
    }
    const language = await Language.load(file);
    return new Parser().setLanguage(language);
  }
}

/** The library keeps its instance in a variable of its module, so a new one takes a new module. */
async function startLibrary(): Promise<typeof TreeSitter> {
  const load = createRequire(import.meta.url);
  const file = load.resolve(locate('web-tree-sitter', 'web-tree-sitter.cjs'));
  const library: typeof TreeSitter = load(file);
  delete load.cache[file];
  await library.Parser.init({ wasmMemory: new WebAssembly.Memory(MEMORY), printErr() {} });
  return library;
}

let current: Runtime | undefined;

/** What `read` makes of the syntax tree. Nothing, if parsing takes too much time or memory. */
export async function withTree<T>(
  grammar: string,
  text: string,
  read: (root: TreeSitter.Node) => T,
): Promise<T | undefined> {
  current ??= new Runtime();
  const runtime = current;
  const parser = await runtime.parserFor(grammar);
  if (runtime !== current) return withTree(grammar, text, read);
  try {
    return readTree(parser, text, read);
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    // Out of memory or of stack, an instance is of no more use.
    current = undefined;
    return undefined;
  }
}

function readTree<T>(parser: TreeSitter.Parser, text: string, read: (root: TreeSitter.Node) => T) {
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
