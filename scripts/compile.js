// Bundles the product into the folder given, with a chunk for each part that is loaded on demand.
import { build } from 'esbuild';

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
    // Some of the bundled packages are CommonJS, and require Node's own modules.
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
    logLevel: 'warning',
  });
}
