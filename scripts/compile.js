import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/**
 * Importing one of Node's modules evaluates all of its lazy exports. For `node:http` that alone
 * takes some 30 ms. So each stands behind a module whose unused exports the bundler drops.
 */
const leanBuiltIns = {
  name: 'lean-built-ins',
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) => {
      if (!isBuiltin(path) || kind !== 'import-statement') return undefined;
      return { path: path.replace(/^(node:)?/, 'node:'), namespace: 'built-in' };
    });
    // Hono's adapter only asks whether a request is of this kind, and loading it takes 9 ms.
    build.onLoad({ filter: /^node:http2$/, namespace: 'built-in' }, () => ({
      contents: 'export class Http2ServerRequest {}\nexport const constants = {};',
    }));
    // Most commands start no process, and loading this takes 3 ms.
    build.onLoad({ filter: /^node:child_process$/, namespace: 'built-in' }, ({ path }) => ({
      contents: [
        `const lazy = (name) => (...all) => process.getBuiltinModule('${path}')[name](...all);`,
        "export const [spawn, spawnSync, execFile] = ['spawn', 'spawnSync', 'execFile'].map(lazy);",
        'export default { spawn, spawnSync, execFile };',
      ].join('\n'),
    }));
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => {
      const names = Object.keys(process.getBuiltinModule(path)).filter((name) =>
        /^\w+$/.test(name),
      );
      const lines = names.map(
        (name) => `export const ${name} = /* @__PURE__ */ (() => all.${name})();`,
      );
      const all = `const all = /* @__PURE__ */ process.getBuiltinModule('${path}');`;
      return { contents: [all, 'export default all;', ...lines].join('\n') };
    });
  },
};

/** The provider packages pull in all of zod, half of which is messages in other languages. */
const englishOnly = {
  name: 'english-only',
  setup(build) {
    build.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

const GRAMMARS = 'c-sharp cpp go java javascript php python ruby rust tsx typescript'.split(' ');

/** src/memory/blocks/parser.ts loads each of these when it first meets the language. */
function copyGrammars(outdir) {
  const { resolve } = createRequire(import.meta.url);
  const grammars = GRAMMARS.map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`);
  for (const file of ['web-tree-sitter', 'web-tree-sitter/web-tree-sitter.wasm', ...grammars]) {
    cpSync(resolve(file), join(outdir, 'grammars', basename(resolve(file))));
  }
}

/** Turns a CommonJS bundle into what src/cli/bundles.ts loads, with its compiled outline beside it. */
function precompile(file) {
  // esbuild leaves regular expressions as they are, and one wide character doubles a source's memory.
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const body = readFileSync(file, 'utf8').replace(/[\x80-\uffff]/g, escaped);
  const source = `(function (module, require, __filename, __dirname) {${body}\n})`;
  writeFileSync(file, source);
  writeFileSync(`${file}.compiled`, new Script(source).createCachedData());
}

export async function compile(root, outdir) {
  copyGrammars(outdir);
  const common = {
    absWorkingDir: root,
    outdir,
    bundle: true,
    minifyWhitespace: true,
    minifySyntax: true,
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
    external: ['@vscode/ripgrep', 'koffi', 'libsql'],
    loader: { '.yaml': 'text', '.sh': 'text' },
    plugins: [leanBuiltIns, englishOnly],
  };
  // One file loads fastest. What it imports on demand is still run only then.
  await build({
    ...common,
    entryPoints: {
      main: 'src/main.ts',
      server: 'src/server/server.ts',
      digest: 'src/memory/digest.ts',
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    supported: { 'dynamic-import': false },
    define: {
      'import.meta.filename': '__filename',
      'import.meta.url': '__filename',
      'import.meta.dirname': '__dirname',
    },
  });
  precompile(join(outdir, 'server.cjs'));
  // What the server starts loads only the chunks that it needs.
  await build({
    ...common,
    entryPoints: {
      'linux-init': 'src/workspace/sandbox/linux-init.ts',
      'digest-thread': 'src/memory/digests/digest-thread.ts',
      'index-thread': 'src/memory/index/threads/index-thread.ts',
      'parser-thread': 'src/memory/index/threads/parser-thread.ts',
    },
    format: 'esm',
    splitting: true,
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
  });
}
