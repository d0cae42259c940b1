import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { httpTransport } from '../../src/client/http-transport.ts';
import { writeFiles } from './files.js';
import { startModel } from './scripted-model.js';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** A scratch machine: its own home and server, and none of this machine's variables. */
export class Lab {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'agency-test-')));
  home = writeFiles(join(this.folder, 'home'), {});
  state = writeFiles(join(this.folder, 'state'), {});
  program = join(CHECKOUT, 'bin/agency.cjs');
  env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: this.home,
    AGENCY_HOME: this.state,
    HF_HUB_OFFLINE: '1',
  };
  #models = [];

  project(files = {}) {
    return writeFiles(mkdtempSync(join(this.folder, 'project-')), files);
  }

  configure(config) {
    writeFiles(this.state, {
      'config.yaml': typeof config === 'string' ? config : JSON.stringify(config),
    });
  }

  async model(script, makeServer) {
    const model = await startModel(script, makeServer);
    this.#models.push(model);
    return model;
  }

  /** Starts a model and makes it the configured one. */
  async useModel(script, { api = 'openai-chat', key, ...route } = {}) {
    const model = await this.model(script);
    const providers = { lab: { ...providerOf(model, api), api_key_env: key } };
    this.configure({ providers, models: { default: { primary: 'lab/model', ...route } } });
    return model;
  }

  /** Starts the real command. Its `result` comes when it exits. */
  spawn(args, { cwd = this.home, env, input, ...options } = {}) {
    const stdio = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
    const child = spawn(this.program, args, {
      cwd,
      env: { ...this.env, ...env },
      stdio,
      ...options,
    });
    child.stdin?.on('error', () => {}).end(input);
    const run = {
      child,
      stdout: '',
      stderr: '',
      get json() {
        return JSON.parse(this.stdout);
      },
      get events() {
        return this.stdout
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
          .filter(({ seq }) => seq);
      },
    };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        run[name] += text;
      });
    }
    run.result = once(child, 'close').then(([code]) => Object.assign(run, { code }));
    return run;
  }

  agency(args, options) {
    return this.spawn(args, options).result;
  }

  get address() {
    return JSON.parse(readFileSync(join(this.state, 'server.json'), 'utf8'));
  }

  get client() {
    return new Client(httpTransport(this.address));
  }

  async startServer() {
    await this.agency(['server', 'status']);
    return this;
  }

  async killServer() {
    const { client, address } = this;
    process.kill(address.pid, 'SIGKILL');
    // Not `fetch`: on Node 20 its first call hangs if the other end closes at once.
    const answering = () =>
      client.call('server.status', {}).then(
        ({ pid }) => pid,
        () => 'none',
      );
    await expect.poll(answering).not.toBe(address.pid);
  }

  /** Submits a task to the running server. `script` is for a model of its own, or is a model. */
  async submit(
    script,
    { files, directory = this.project(files), api = 'openai-chat', env, ...request } = {},
  ) {
    const model = script.url ? script : await this.model(script);
    const { task_id } = await this.client.call('task.create', {
      goal: 'Do the task.',
      pipeline: 'solo',
      model: 'lab/model',
      providers: { lab: providerOf(model, api) },
      env: { ...this.env, ...env },
      ...(directory && !request.parent_id && { directory }),
      ...request,
    });
    return new LabTask(this, task_id, directory, model);
  }

  async run(script, options) {
    return (await this.submit(script, options)).finished();
  }

  async close() {
    await this.agency(['server', 'stop']);
    for (const model of this.#models) model.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export class LabTask {
  constructor(lab, id, directory, model) {
    Object.assign(this, { lab, id, directory, model });
  }

  call(method, params) {
    return this.lab.client.call(method, { task_id: this.id, ...params });
  }

  async finished() {
    for await (const _ of this.lab.client.watch(this.id));
    this.events = await this.call('task.events');
    this.record = await this.call('task.get');
    return this;
  }

  /** Waits until the task asks a person, and returns what it asks. */
  async question() {
    await expect.poll(async () => (await this.call('task.get')).approval).toBeDefined();
    return (await this.call('task.get')).approval;
  }

  async answer(decision, note, always) {
    const { approval_id } = await this.question();
    return this.lab.client.call('approval.resolve', { id: approval_id, decision, note, always });
  }

  async retry(script, request) {
    const model = await this.lab.model(script);
    const { task_id } = await this.call('task.retry', {
      providers: { lab: providerOf(model) },
      env: this.lab.env,
      ...request,
    });
    return new LabTask(this.lab, task_id, this.directory, model);
  }

  /** Runs a command of the terminal about this task, in its folder. */
  agency(command, ...args) {
    return this.lab.agency([command, this.id, ...args], { cwd: this.directory });
  }

  eventsOf(type) {
    return this.events.filter((event) => event.type === type);
  }

  get results() {
    return this.eventsOf('tool.executed');
  }

  path(name) {
    return join(this.directory, name);
  }

  file(name, encoding = 'utf8') {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), encoding) : undefined;
  }
}

export function providerOf(model, api = 'openai-chat') {
  return { api, base_url: model.url + (api.startsWith('openai') ? '/v1' : '') };
}

/** A lab for one test. No server runs in it yet. */
export function freshLab() {
  const lab = new Lab();
  onTestFinished(() => lab.close());
  return lab;
}

/** A lab with a running server, for all the tests of a file. */
export function sharedLab() {
  const lab = new Lab();
  beforeAll(() => lab.startServer());
  afterAll(() => lab.close());
  return lab;
}

/** A reply that does not come. */
export const never = () => new Promise(() => {});

export const configured = (config) => ({ '.agency/config.yaml': JSON.stringify(config) });

export const testedBy = (command, more) => configured({ test_command: command, ...more });

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@localhost'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(folder) {
  git(folder, 'init');
  git(folder, 'add', '.');
  git(folder, 'commit', '--allow-empty', '-m', 'Start');
  return folder;
}

/** A command that runs for long, and a way to count its processes among all on the machine. */
export function sleeper() {
  const command = `sleep 600.${String(Math.random()).slice(2, 12)}`;
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
    } catch {
      return 'not a process, or no longer';
    }
  };
  const count = () =>
    readdirSync('/proc').filter((pid) => /^\d/.test(pid) && commandLine(pid) === command).length;
  return { command, count };
}
