import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDropped, messageOf } from '../../protocol/errors.ts';
import { tryLock } from '../../store/sqlite.ts';
import { HubClient, type HubFile, type HubOptions, MissingFile } from './hub-client.ts';
import { MODEL_FILES, SUBFOLDERS } from './token-table.ts';

const LOCK_POLL_MS = 100;
const TIME_LIMIT_MS = 60 * 60_000;

export interface HubModel {
  name: string;
  commit?: string;
  /** Of each file. Without them, those that the hub states are checked. */
  checksums?: Record<string, string>;
}

export interface DownloadOptions extends HubOptions {
  /** Hears how many bytes of the file under way have come. */
  onDownload?(bytes: number, total: number | undefined): void;
}

/** Returns `folder` once it holds the model. It appears whole or not at all, and is never fetched again. */
export async function fetchModel(model: HubModel, folder: string, options: DownloadOptions) {
  if (existsSync(folder)) return folder;
  if (/^(1|on|yes|true)$/i.test(options.env.HF_HUB_OFFLINE ?? '')) {
    throw new Error(`${model.name} is not downloaded yet, and HF_HUB_OFFLINE is set.`);
  }

  mkdirSync(dirname(folder), { recursive: true });
  let unlock = await tryLock(`${folder}.lock`);
  while (!unlock) {
    await sleep(LOCK_POLL_MS, undefined, options);
    unlock = await tryLock(`${folder}.lock`);
  }
  // The lock's holder has the draft to itself, and writes over what a killed one has left.
  const draft = `${folder}.part`;
  const timeLimit = AbortSignal.timeout(TIME_LIMIT_MS);
  try {
    if (existsSync(folder)) return folder;
    mkdirSync(draft, { recursive: true });
    await download(model, draft, {
      ...options,
      signal: AbortSignal.any([options.signal, timeLimit]),
    });
    renameSync(draft, folder);
    return folder;
  } catch (error) {
    let reason = isDropped(error) ? 'The transfer broke off.' : messageOf(error);
    if (timeLimit.aborted) reason = 'It took over an hour.';
    throw new Error(`${model.name} cannot be downloaded. ${reason}`);
  } finally {
    rmSync(draft, { recursive: true, force: true });
    unlock();
  }
}

async function download(model: HubModel, draft: string, options: DownloadOptions): Promise<void> {
  const hub = new HubClient(model.name, model.commit ?? 'main', options);
  let firstFault: MissingFile | undefined;
  for (const subfolder of SUBFOLDERS) {
    try {
      for (const name of Object.values(MODEL_FILES)) {
        const file = await hub.open(subfolder + name);
        await writeFile(join(draft, name), counted(file, options), { flush: true });
        const checksum = model.checksums?.[name] ?? file.checksum;
        if (checksum && !(await matches(join(draft, name), checksum))) {
          throw new Error(`${name} does not match its checksum.`);
        }
      }
      return;
    } catch (error) {
      if (!(error instanceof MissingFile)) throw error;
      firstFault ??= error;
    }
  }
  throw firstFault;
}

async function* counted({ body, size }: HubFile, { onDownload }: DownloadOptions) {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    onDownload?.(bytes, size);
    yield chunk;
  }
}

/** The hub knows a large file by its SHA-256, and a small one by its id in git. */
async function matches(path: string, checksum: string): Promise<boolean> {
  const hash =
    checksum.length === 40
      ? createHash('sha1').update(`blob ${statSync(path).size}\0`)
      : createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex') === checksum;
}
