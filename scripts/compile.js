// Bundles the product, with a chunk for each part that is loaded on demand.
import { isBuiltin } from 'node:module';
import { build } from 'esbuild';

/**
 * Importing one of Node's modules evaluates all of its lazy exports. For `node:http` that alone
 * takes a third of a short command's time, so they are required instead.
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

export async function compile(root, outdir) {
  await build({
    absWorkingDir: root,
    entryPoints: { main: 'src/main.ts', 'linux-init': 'src/workspace/sandbox/linux-init.ts' },
    outdir,
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    minifySyntax: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    external: ['koffi', 'libsql'],
    loader: { '.yaml': 'text', '.sh': 'text' },
    plugins: [requireBuiltIns, englishOnly],
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
    logLevel: 'warning',
  });
}
