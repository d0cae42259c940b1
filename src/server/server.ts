import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Gateway } from '../gateway/gateway.ts';
import { Streams } from '../gateway/streams.ts';
import { Metrics } from '../insight/metrics/metrics.ts';
import { Indexes } from '../memory/index/indexes.ts';
import { Models } from '../models/models.ts';
import { AgentLoad } from '../orchestration/agent-load.ts';
import { drive } from '../orchestration/driver.ts';
import { Keyring } from '../orchestration/keyring.ts';
import { resumeTasks } from '../orchestration/lifecycle.ts';
import { EmbeddedQueue } from '../orchestration/queue.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import { AgencyError, codeOf, messageOf } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import { type LocalHome, readAddress, type ServerAddress } from '../protocol/local-home.ts';
import { VERSION } from '../protocol/version.ts';
import { openSqlite, tryLock } from '../store/sqlite.ts';
import { Store } from '../store/store.ts';
import { BUILT_IN_TOOLS, ToolRegistry } from '../tools/registry.ts';
import { unlessUnreadable } from '../workspace/paths.ts';
import { Workspaces } from '../workspace/workspaces.ts';
import { publishAddress } from './address.ts';
import { createHandlers } from './handlers.ts';
import type { Host } from './intake.ts';
import { loadYaml } from './yaml-file.ts';

export interface ServerOptions extends Host {
  port?: number;
}

export interface RunningServer extends ServerAddress {
  stop(): void;
  stopped: Promise<void>;
}

/** Wires everything up and carries on with open tasks. Returns nothing if a server already runs. */
export async function startServer(options: ServerOptions): Promise<RunningServer | undefined> {
  const { home, env } = options;
  const { now } = Date;
  // The provider packages make schemas as they go, and compiling each costs more than it saves.
  z.config({ jitless: true });
  const report = (error: unknown) => console.error(new Date(now()).toISOString(), error);
  mkdirSync(home.stateDirectory, { recursive: true, mode: 0o700 });
  const unlock = await tryLock(join(home.stateDirectory, 'server.lock'));
  if (!unlock) return undefined;

  const { server: settings, telemetry } = configOf(home, report);
  const db = await openSqlite(join(home.stateDirectory, 'agency.db'));
  const store = await Store.open(db, now, settings.snapshot_quota_mb * MIB);
  const runtime: Runtime = {
    store,
    queue: new EmbeddedQueue(
      (ticket, stopping) => drive(runtime, ticket, stopping),
      settings.max_running_tasks,
      report,
    ),
    load: new AgentLoad(now),
    keyring: new Keyring(env),
    models: new Models(now),
    tools: new ToolRegistry(BUILT_IN_TOOLS),
    workspaces: new Workspaces(home),
    indexes: new Indexes({
      stateFolder: home.stateDirectory,
      embeddings: () => embeddingsOf(home),
    }),
    now,
    report,
  };

  let stop = () => {};
  const stopRequested = new Promise<void>((resolve) => {
    stop = resolve;
  });
  const started_at = new Date(now()).toISOString();
  const status = () => ({
    pid: process.pid,
    url,
    version: VERSION,
    started_at,
    running_tasks: runtime.queue.running,
  });
  const streams = new Streams();
  const handlers = createHandlers(runtime, options, { streams, status, stop });
  const metrics = new Metrics(runtime);
  const exporter = await startExport(runtime, telemetry, options);
  const gateway = new Gateway({ store, handlers, streams, metrics, now, report });

  const url = await listen(gateway, options.port ?? settings.port, home);
  await resumeTasks(runtime, settings.resume_within_minutes * 60_000);
  const address = await publishAddress(home, store, url);

  const stopped = stopRequested.then(async () => {
    await Promise.all([gateway.close(), runtime.queue.stop()]);
    await Promise.all([
      runtime.workspaces.close(),
      runtime.indexes.close(),
      metrics.close(),
      exporter?.close(),
    ]);
    await store.close();
    rmSync(home.addressFile, { force: true });
    unlock();
  });
  return { ...address, stop, stopped };
}

/** A broken config must not keep the server down: `doctor` and the next task will name the fault. */
function configOf(home: LocalHome, report: (error: unknown) => void): UserConfig {
  try {
    return loadYaml(UserConfig, home.configFile);
  } catch (error) {
    report(messageOf(error));
    return UserConfig.parse({});
  }
}

/** While the config is broken, nothing says where code may be sent or what may be fetched. */
function embeddingsOf(home: LocalHome): UserConfig['embeddings'] {
  return unlessUnreadable(() => loadYaml(UserConfig, home.configFile).embeddings) ?? 'off';
}

async function startExport(runtime: Runtime, config: UserConfig['telemetry'], { env }: Host) {
  const { endpoint } = config;
  if (!endpoint) return undefined;
  const { Exporter } = await import('../insight/export/exporter.ts');
  return new Exporter(runtime, { ...config, endpoint }, env);
}

/** After a crash the old port is tried first, so that other programs' streams can reconnect. */
async function listen(
  gateway: Gateway,
  port: number | undefined,
  home: LocalHome,
): Promise<string> {
  const previous = readAddress(home)?.url;
  try {
    return await gateway.listen(port ?? (previous ? Number(new URL(previous).port) : 0));
  } catch (error) {
    if (port === undefined) return gateway.listen(0);
    throw new AgencyError(
      'config',
      `Port ${port} cannot be used (${codeOf(error)}). Choose another.`,
    );
  }
}
