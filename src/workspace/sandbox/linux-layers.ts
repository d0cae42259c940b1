import fs from 'node:fs';
import { join } from 'node:path';
import * as linux from './linux-calls.ts';

const MAX_LAYERS = 200;

/**
 * Without the extra indexes, the folders below an overlay may change between mounts. `volatile`
 * spares each sandbox's end a flush of the whole disk.
 */
const OPTIONS = 'userxattr,index=off,xino=off,volatile';

/**
 * A copy-on-write view of `source`, or nothing where the kernel refuses. Two overlays must never
 * write to one layer, so it takes the first free one in `layers`, and the others lie beneath it.
 * The layer is free again when `lock` is closed.
 */
export function copyOnWrite(source: string, layers: string) {
  try {
    const { layer, lock } = takeLayer(layers);
    // Short relative names, since the options have a size limit and no way to quote every name.
    process.chdir(layers);
    const lower = fs.openSync(source, fs.constants.O_DIRECTORY | fs.constants.O_NOFOLLOW);
    const others = fs
      .readdirSync('.')
      .map((other) => `${other}/upper`)
      .filter((upper) => upper !== `${layer}/upper` && hasEntries(upper));

    fs.rmSync(`${layer}/work`, { recursive: true, force: true });
    for (const name of ['upper', 'work', 'view'])
      fs.mkdirSync(join(layer, name), { recursive: true });
    const lowers = [...others, `/proc/self/fd/${lower}`].join(':');
    const folders = `lowerdir=${lowers},upperdir=${layer}/upper,workdir=${layer}/work`;
    linux.mountNew('overlay', `${layer}/view`, `${folders},${OPTIONS}`);
    // The kernel makes these with no permissions, which would keep their owner from removing them.
    for (const name of ['', 'incompat', 'incompat/volatile']) {
      fs.chmodSync(join(layer, 'work/work', name), 0o700);
    }
    return { tree: linux.cloneTree(`${layer}/view`), lock };
  } catch {
    return undefined;
  } finally {
    process.chdir('/');
  }
}

function takeLayer(layers: string): { layer: string; lock: number } {
  for (let index = 0; index < MAX_LAYERS; index++) {
    const layer = String(index);
    fs.mkdirSync(join(layers, layer), { recursive: true });
    const lock = fs.openSync(join(layers, layer, 'lock'), fs.constants.O_CREAT, 0o600);
    if (linux.tryLock(lock)) return { layer, lock };
    fs.closeSync(lock);
  }
  throw new Error('every layer is in use');
}

function hasEntries(folder: string): boolean {
  return fs.existsSync(folder) && fs.readdirSync(folder).length > 0;
}
