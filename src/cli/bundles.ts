import fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

/**
 * Loads a bundle that the build has precompiled, and keeps in `folder` all that V8 has compiled of it
 * by this process's exit. Node's own cache lacks what is compiled on first use, and Node 20 has none.
 */
export function loadCompiled<Exports>(file: string, folder: string): Exports {
  // V8 tells one source from another by its length alone.
  const cache = join(folder, `${process.version}-${process.arch}-${fs.statSync(file).ctimeMs}`);
  const isKept = fs.existsSync(cache);
  const cachedData = fs.readFileSync(isKept ? cache : `${file}.compiled`);
  const script = new Script(fs.readFileSync(file, 'latin1'), { filename: file, cachedData });
  if (!isKept || script.cachedDataRejected)
    process.once('exit', (code) => code || keep(script, cache));

  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(file), file, dirname(file));
  return module.exports as Exports;
}

function keep(script: Script, cache: string): void {
  const draft = `${cache}.${process.pid}`;
  try {
    fs.rmSync(dirname(cache), { recursive: true, force: true });
    // Not recursive, so that a state folder that has just been removed stays so.
    fs.mkdirSync(dirname(cache));
    fs.writeFileSync(draft, script.createCachedData(), { flush: true });
    fs.renameSync(draft, cache);
  } catch {
    // The next start is only slower.
  }
}
