import { isBuiltin } from 'node:module';
import { build } from 'esbuild';

/**
 * Importing one of Node's modules evaluates all of its lazy exports. For `node:http` that alone
 * takes some 30 ms, so they are required instead.
 */
const requireBuiltIns = {
  name: 'require-built-ins',
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement' ? { path, namespace: 'built-in' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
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

const serverApart = {
  name: 'server-apart',
  setup(build) {
    build.onResolve({ filter: /^\.\/server\/server\.ts$/ }, () => ({
      path: './server.js',
      external: true,
    }));
  },
};

export async function compile(root, outdir) {
  const common = {
    absWorkingDir: root,
    outdir,
    bundle: true,
    minifyWhitespace: true,
    minifySyntax: true,
    platform: 'node',
    target: 'node20.19',
    logLevel: 'warning',
  };
  // Every command pays for loading the terminal, and one CommonJS file loads fastest.
  await build({
    ...common,
    entryPoints: ['src/main.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
    plugins: [serverApart],
  });
  // The server has a chunk for each part that it loads on demand.
  await build({
    ...common,
    entryPoints: {
      server: 'src/server/server.ts',
      'linux-init': 'src/workspace/sandbox/linux-init.ts',
    },
    format: 'esm',
    splitting: true,
    external: ['@vscode/ripgrep', 'koffi', 'libsql'],
    loader: { '.yaml': 'text', '.sh': 'text' },
    plugins: [requireBuiltIns, englishOnly],
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
  });
}
