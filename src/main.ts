import { createRequire } from 'node:module';
import { join } from 'node:path';
import { loadCompiled } from './cli/bundles.ts';
import { runCli } from './cli/cli.ts';
import type * as Digester from './memory/digest.ts';
import { localHome } from './protocol/local-home.ts';
import type * as Server from './server/server.ts';

const home = localHome(process.env.AGENCY_HOME);

void runCli({
  home,
  serveCommand: [process.execPath, import.meta.filename, 'serve'],
  async digestLog(log) {
    const { digestLog }: typeof Digester = createRequire(import.meta.filename)('./digest.cjs');
    return digestLog(log);
  },
  serve(port) {
    const bundle = join(import.meta.dirname, 'server.cjs');
    const server = loadCompiled<typeof Server>(bundle, join(home.stateDirectory, 'compiled'));
    return server.startServer({ home, port, env: process.env });
  },
});
