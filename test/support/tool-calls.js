import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Indexes } from '../../src/memory/index/indexes.ts';
import { SandboxConfig } from '../../src/protocol/config.ts';
import { localHome } from '../../src/protocol/local-home.ts';
import { passGate } from '../../src/tools/gate.ts';
import { newLedger } from '../../src/tools/ledger.ts';
import { AGENT_TOOLS, BUILT_IN_TOOLS, ToolRegistry } from '../../src/tools/registry.ts';
import { Workspaces } from '../../src/workspace/workspaces.ts';
import { scratchFolder, scratchStore } from './scratch.js';

/** A real workspace, with no task around it. */
export async function workspaceIn(root, { hide = [], spec, env = {} } = {}) {
  const home = scratchFolder({ 'state/salt': 'salt' });
  const workspaces = new Workspaces(localHome(join(home, 'state')));
  const sandbox = SandboxConfig.parse({ hide });
  const workspace = workspaces.open((await scratchStore()).team('team'), {
    taskId: 'task',
    spec: { root, directory: root, toolchain: { HOME: home }, sandbox, ...spec },
    env: () => env,
    keys: () => [],
  });
  onTestFinished(() => workspaces.release('task'));
  return workspace;
}

/** A function that takes one call through the real gate. */
export async function callerIn(root, { hide, spec, allowed, ...more } = {}) {
  const workspace = await workspaceIn(root, { hide, spec });
  const indexes = new Indexes();
  onTestFinished(() => indexes.close());

  const context = {
    ...{ role: 'executor', workspace, ledger: newLedger(Date.now() + 1000), policy: [] },
    seen: new Map(),
    indexes,
    ...{ grants: async () => new Set(), signal: new AbortController().signal, ...more },
  };
  const registry = new ToolRegistry(BUILT_IN_TOOLS);
  return async (tool, input) => {
    const request = {
      call: { id: 'call', tool, input },
      allowed: allowed ?? [tool, ...AGENT_TOOLS],
      begin: async () => {},
    };
    return (await passGate(registry, request, context)).result;
  };
}
