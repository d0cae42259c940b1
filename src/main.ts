import { fileURLToPath } from 'node:url';
import { runCli } from './cli/cli.ts';
import { localHome } from './protocol/local-home.ts';

const home = localHome(process.env.AGENCY_HOME);

await runCli({
  home,
  serveCommand: [process.execPath, fileURLToPath(import.meta.url), 'serve'],
  async serve(port) {
    const { startServer } = await import('./server/server.ts');
    return startServer({ home, port, env: process.env });
  },
});
