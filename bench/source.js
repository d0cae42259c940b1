import { join } from 'node:path';
import { build } from 'esbuild';

/** A module of src, which Node 20 cannot import as it is. */
export async function load(file) {
  const entryPoints = [join(import.meta.dirname, '../src', file)];
  const settings = { bundle: true, write: false, format: 'esm', platform: 'node' };
  const [{ contents }] = (await build({ entryPoints, ...settings })).outputFiles;
  return import(`data:text/javascript;base64,${Buffer.from(contents).toString('base64')}`);
}
