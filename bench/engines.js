import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeFiles } from '../test/support/files.js';

export const ENGINE_PACKAGES = [
  '@langchain/core@1.5.1',
  '@langchain/langgraph@1.7.5',
  '@langchain/langgraph-checkpoint-sqlite@1.0.4',
];

const environmentOf = (home) => ({
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  HOME: home,
});

/*
 * An engine is a process, in a home of its own, with one step that does nothing and leads back to
 * itself. `run` starts that many runs at once, and returns their ids when all have ended.
 * `storedSteps` counts the steps of a run that are in its database.
 */

export function startAgency(home, { steps }) {
  const next = { yes: 'spin', no: 'spin', exhausted: 'succeed' };
  const spin = { when: { attached: true }, max_rounds: steps, next };
  const pipeline = { id: 'spin', summary: 'Does nothing.', start: 'spin', steps: { spin } };
  const directory = writeFiles(join(home, 'project'), {
    '.agency/pipelines/spin.yaml': JSON.stringify(pipeline),
  });
  const env = { ...environmentOf(home), AGENCY_HOME: join(home, 'state') };
  const program = join(import.meta.dirname, '../bin/agency.cjs');
  const agency = (...args) => execFileSync(program, args, { cwd: directory, env });
  agency('server', 'status');
  const { pid, url, token } = JSON.parse(readFileSync(join(env.AGENCY_HOME, 'server.json')));
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };

  async function call(method, params) {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const response = await fetch(`${url}/rpc`, { method: 'POST', headers, body });
    const { result, error } = await response.json();
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  async function one() {
    const { task_id } = await call('task.create', { goal: 'Spin.', pipeline: 'spin', directory });
    const events = await (await fetch(`${url}/tasks/${task_id}/events`, { headers })).text();
    if (!events.includes('"task.succeeded"')) throw new Error(`It failed: ${events.slice(-500)}`);
    return task_id;
  }

  return {
    pid,
    run: (runs) => Promise.all(Array.from({ length: runs }, one)),
    async storedSteps(task_id) {
      let count = 0;
      for (let after = 0; ; ) {
        const page = await call('task.events', { task_id, after });
        if (page.length === 0) return count;
        count += page.filter(({ type }) => type === 'step.finished').length;
        after = page.at(-1).seq;
      }
    },
    ping: () => call('server.status', {}),
    close: () => agency('server', 'stop'),
  };
}

export function startLangGraph(home, { steps, peers, durability }) {
  const child = fork(join(import.meta.dirname, 'langgraph.js'), [peers, durability, steps], {
    cwd: home,
    env: environmentOf(home),
  });
  const exit = once(child, 'exit');

  async function call(method, input) {
    child.send({ method, input });
    const [result] = await Promise.race([once(child, 'message'), exit]);
    if (child.exitCode ?? child.signalCode) throw new Error('LangGraph has stopped.');
    return result;
  }

  return {
    pid: child.pid,
    run: (runs) => call('run', runs),
    storedSteps: (id) => call('storedSteps', id),
    close: () => child.kill() && exit,
  };
}
