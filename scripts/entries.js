/** The server, and the programs and threads that it starts, by their names in `dist`. */
export const SERVER_ENTRIES = {
  server: 'src/server/server.ts',
  'linux-init': 'src/workspace/sandbox/linux-init.ts',
  'index-thread': 'src/memory/index/threads/index-thread.ts',
  'parser-thread': 'src/memory/index/threads/parser-thread.ts',
  'similarity-thread': 'src/memory/index/threads/similarity-thread.ts',
};
