import module from 'node:module';
import { join } from 'node:path';
import { runCli } from './cli/cli.ts';
import { localHome } from './protocol/local-home.ts';

const home = localHome(process.env.AGENCY_HOME);

void runCli({
  home,
  serveCommand: [process.execPath, import.meta.filename, 'serve'],
  digestLog: async (log) => (await import('./memory/digest.ts')).digestLog(log),
  async serve(port) {
    // From Node 22 on, the server is then compiled once instead of at every start.
    module.enableCompileCache?.(join(home.stateDirectory, 'compiled'));
    const { startServer } = await import('./server/server.ts');
    return startServer({ home, port, env: process.env });
  },
});
