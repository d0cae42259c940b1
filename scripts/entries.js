/** The server, and the programs that it starts, by their names in `dist`. */
const SERVER = {
  server: 'src/server/server.ts',
  digest: 'src/memory/digest.ts',
  'linux-init': 'src/workspace/sandbox/linux-init.ts',
};

const THREADS = {
  'digest-thread': 'src/memory/digests/digest-thread.ts',
  'index-thread': 'src/memory/index/threads/index-thread.ts',
  'parser-thread': 'src/memory/index/threads/parser-thread.ts',
};

/** Each group is bundled apart, so that a thread does not load what only the server needs. */
export const ENTRY_GROUPS = [SERVER, THREADS];
