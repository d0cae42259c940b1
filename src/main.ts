import { existsSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { localHome } from './protocol/local-home.ts';

const home = localHome(process.env.AGENCY_HOME);
// From Node 22 on, what is loaded after this is compiled once instead of at every start.
if (existsSync(home.stateDirectory))
  module.enableCompileCache?.(join(home.stateDirectory, 'compiled'));

const { runCli } = await import('./cli/cli.ts');
await runCli({
  home,
  serveCommand: [process.execPath, fileURLToPath(import.meta.url), 'serve'],
  async serve(port) {
    const { startServer } = await import('./server/server.ts');
    return startServer({ home, port, env: process.env });
  },
});
