import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { MIB } from '../../protocol/limits.ts';
import { newId, sha256 } from '../../store/hashes.ts';
import { unlessUnreadable } from '../../workspace/paths.ts';
import type { Source } from './sources.ts';
import { programOf } from './threads/thread.ts';

const MAX_FOLDER_BYTES = 512 * MIB;
const SEAL_BYTES = 64;

/** Documents as the parser gave them, by `keyOf` their source. */
export type Parsed = Map<string, Uint8Array>;

export function keyOf({ path, text }: Source): string {
  return sha256(`${path}\0${text}`);
}

/** A file that is missing, damaged or another parser's holds nothing. */
export function loadCache(file: string): Parsed {
  const parsed = unlessUnreadable((): Parsed | undefined => {
    const content = fs.readFileSync(file);
    const body = content.subarray(SEAL_BYTES);
    if (content.toString('latin1', 0, SEAL_BYTES) !== sealOf(body)) return undefined;
    // Its time says when it was last of use.
    fs.utimesSync(file, new Date(), new Date());
    return deserialize(body);
  });
  return parsed ?? new Map();
}

/** A full disk only costs the next start some time. */
export function saveCache(file: string, parsed: Parsed): void {
  const draft = `${file}.${newId()}`;
  try {
    const body = serialize(parsed);
    fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, sealOf(body), { mode: 0o600 });
    fs.appendFileSync(draft, body);
    fs.renameSync(draft, file);
    trim(dirname(file));
  } catch {
    unlessUnreadable(() => fs.rmSync(draft));
  }
}

/** The parser's program names each of its chunks by a hash, so it changes when any of them does. */
function sealOf(body: Uint8Array): string {
  return sha256(sha256(fs.readFileSync(programOf('parser'))) + sha256(body));
}

/** Removes the files that were of use longest ago. */
function trim(folder: string): void {
  const files = fs.readdirSync(folder).map((name) => {
    const path = join(folder, name);
    return { path, stats: fs.statSync(path) };
  });
  let room = MAX_FOLDER_BYTES;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    room -= stats.size;
    if (room < 0) fs.rmSync(path, { force: true });
  }
}
