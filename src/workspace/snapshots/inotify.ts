import { close, readFileSync, readSync } from 'node:fs';
import { constants, endianness } from 'node:os';
import koffi from 'koffi';
import { codeOf } from '../../protocol/errors.ts';

const libc = koffi.load(null);
const init = libc.func('int inotify_init1(int flags)');
const addWatch = libc.func('int inotify_add_watch(int fd, const char *path, uint32_t mask)');
const removeWatch = libc.func('int inotify_rm_watch(int fd, int watch)');

const [NONBLOCK, CLOEXEC] = [0x800, 0x80000];
const [MODIFY, ATTRIB, CLOSE_WRITE, MOVE, CREATE, DELETE] = [0x2, 0x4, 0x8, 0xc0, 0x100, 0x200];
const [OVERFLOW, REMOVED, DONT_FOLLOW, IS_FOLDER] = [0x4000, 0x8000, 0x2000000, 0x40000000];
const MASK = MODIFY | ATTRIB | CLOSE_WRITE | MOVE | CREATE | DELETE | DONT_FOLLOW;
const HEADER_BYTES = 16;
/** A writer that is faster than we are must not keep us reading. */
const MAX_READS = 100;

const buffer = Buffer.alloc(64 * 1024);
const wordAt = (at: number) => buffer[`readInt32${endianness()}`](at);

/** The other half of the user's watches is left to editors and other tools. */
let spare = Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8')) >> 1;

/** Linux's reports of changes. Node's `fs.watch` delivers them late, and hides a lost one. */
export class Inotify {
  readonly #paths = new Map<number, string>();
  /** Written and not closed since. What is written through a mapping makes no event. */
  readonly #open = new Set<string>();
  /** Paths whose watch now reports under another name, and may have taken their events along. */
  readonly #displaced = new Set<string>();
  #descriptor: number = init(NONBLOCK | CLOEXEC);

  /** Watches a file, or a folder's entries. Returns the watch, which is the same for one inode. */
  add(path: string, wasWatched: boolean): number | undefined {
    if (this.#descriptor < 0 || (spare <= 0 && !wasWatched)) return undefined;
    const watch: number = addWatch(this.#descriptor, path, MASK);
    if (watch < 0) {
      // The user has none left, so others need ours.
      if (koffi.errno() === constants.errno.ENOSPC) this.close();
      return undefined;
    }
    const former = this.#paths.get(watch);
    if (former === undefined) {
      if (spare <= 0) return void removeWatch(this.#descriptor, watch);
      spare--;
    } else if (former !== path) this.#displaced.add(former);
    this.#paths.set(watch, path);
    return watch;
  }

  get closed(): boolean {
    return this.#descriptor < 0;
  }

  /** The paths that may have changed since the last call, or nothing if events were lost. */
  changed(): Set<string> | undefined {
    const paths = new Set([...this.#open, ...this.#displaced]);
    this.#displaced.clear();
    for (let reads = 0; reads < MAX_READS && !this.closed; reads++) {
      const length = this.#read();
      if (length === 0) return paths;
      for (let at = 0; at < length; at += HEADER_BYTES + wordAt(at + 12)) {
        if (wordAt(at + 4) & OVERFLOW) return undefined;
        this.#note(at, paths);
      }
    }
    return undefined;
  }

  close(): void {
    if (!this.closed) close(this.#descriptor, () => {});
    this.#descriptor = -1;
    spare += this.#paths.size;
    this.#paths.clear();
  }

  #note(at: number, paths: Set<string>): void {
    const [watch, mask, start] = [wordAt(at), wordAt(at + 4), at + HEADER_BYTES];
    const watched = this.#paths.get(watch);
    if (watched === undefined) return;
    const name = wordAt(at + 12) ? buffer.toString('utf8', start, buffer.indexOf(0, start)) : '';
    const path = name ? `${watched}/${name}` : watched;
    paths.add(path);
    if (mask & MODIFY && !(mask & IS_FOLDER)) this.#open.add(path);
    else if (!(mask & ATTRIB)) this.#open.delete(path);
    if (mask & REMOVED && this.#paths.delete(watch)) spare++;
  }

  #read(): number {
    try {
      return readSync(this.#descriptor, buffer);
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') return 0;
      throw error;
    }
  }
}
