import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../memory/project/layout.ts';
import { secretsOf } from '../orchestration/keyring.ts';
import type { Submission } from '../orchestration/lifecycle.ts';
import { runsChecks } from '../orchestration/pipelines/exits.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { EventOf } from '../protocol/events.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import type { NewTask } from '../protocol/methods.ts';
import { covers, type Role } from '../protocol/roles.ts';
import type { Check, TaskSpec } from '../protocol/task.ts';
import { newId, sha256 } from '../store/hashes.ts';
import type { Caller } from '../store/tokens.ts';
import { maskConfigured } from '../workspace/masking/config-secrets.ts';
import { toolchainOf } from '../workspace/toolchain.ts';
import { allowanceOf } from './allowance.ts';
import { attach, link } from './attachments.ts';
import { castFor, castOfRetry, demandNoSecrets } from './casting.ts';
import { definitionsFor } from './definitions.ts';
import { commandsOf, namesChecks, placeOf, projectConfig } from './project.ts';
import { notesIn, sessionFor } from './session-intake.ts';
import { settingOf } from './setting.ts';
import { staff } from './staffing.ts';
import { loadYaml } from './yaml-file.ts';

export interface Host {
  home: LocalHome;
  /** The server's own variables, for callers that send none. */
  env: Environment;
}

type Parent = EventOf<'task.created'> | undefined;

/** Settles all that a task starts with. Config is read anew, so a change needs no restart. */
export async function planTask(
  request: NewTask,
  caller: Caller,
  { store, keyring, workspaces, now }: Runtime,
  host: Host,
  /** The task that this one tries again, with the note for this one. */
  earlier?: TaskSpec,
): Promise<Submission> {
  const team = store.team(caller.teamId);
  const taskId = newId();
  const parent = request.parent_id
    ? await team.log.spec((await team.records.get(request.parent_id)).task_id)
    : undefined;
  if (request.providers && !request.env) {
    throw new AgencyError(
      'invalid',
      'providers: send "env" too. They may not use the server\'s keys.',
    );
  }
  const env = request.env ?? (parent ? keyring.get(parent, parent) : host.env);
  if (!env)
    throw new AgencyError('invalid', 'The parent\'s keys were lost in a restart. Send "env".');

  const config = loadYaml(UserConfig, host.home.configFile);
  const providers = { ...config.providers, ...request.providers };
  const sources = { config: { ...config, providers }, configFile: host.home.configFile, env };
  const session = await sessionFor(request, caller, team);
  const directory = directoryOf(request, parent) ?? session?.directory;
  const place = placeOf(directory ?? newFolder(host.home, taskId), host.home);
  const definitions = definitionsFor(place.root, host.home);
  const cast = earlier
    ? castOfRetry(earlier, request.agent, definitions)
    : castFor(request, definitions);
  const { pipeline, intent } = cast;
  const role = roleOf(request.role, cast.role, caller, parent);
  const { model, budget } = request;
  const agents = staff(cast, model, sources);

  const { attachment, issue, idempotency_key: key } = request;
  const project = projectConfig(place.root);
  const { workspace, policy, withheld } =
    parent ?? (await settingOf(team, place, project, { ...host, env, config }));
  const masker = workspaces.masker(place.root, secretsOf({ agents, workspace }, env));
  const { checks = [], setup } = runsChecks(pipeline) ? commandsOf(place, project, env) : {};
  demandNoSecrets(pipeline, masker);
  const masked = (check: Check) => ({
    ...check,
    name: masker.mask(check.name),
    command: maskConfigured(masker, place.root, check.command),
  });
  const goal = masker.mask(request.goal);
  const before = parent ?? earlier;
  return {
    taskId,
    env,
    seen: request.session_version,
    idempotencyKey: key && sha256(`${caller.user}\0${key}`),
    spec: {
      session_id: (before ?? session)?.session_id ?? newId(),
      opens_session: before || session ? parent?.opens_session : true,
      root_id: parent?.root_id ?? taskId,
      parent_id: parent?.task_id,
      depth: parent ? parent.depth + 1 : 0,
      user: caller.user,
      entry_point: request.entry_point,
      intent,
      priority: request.priority,
      role,
      goal,
      remembered: before ? undefined : await notesIn(goal, place.root, caller, team),
      issue: issue?.trim() ? await link(masker.mask(issue), team.blobs) : earlier?.issue,
      attachment: attachment?.trim()
        ? await attach(masker.mask(attachment), team.blobs)
        : earlier?.attachment,
      workspace: parent ? { ...workspace, toolchain: toolchainOf(env) } : workspace,
      policy,
      withheld,
      layout: layoutOf(place.directory),
      // What an earlier attempt has done to the files must not change which tests are found.
      checks: earlier?.checks.length && !namesChecks(project) ? earlier.checks : checks.map(masked),
      note: earlier?.note && masker.mask(earlier.note),
      setup: request.worktree && setup ? masked(setup) : undefined,
      pipeline,
      agents,
      asked: { model, budget },
      ...allowanceOf(request, config, { agents, parent, now: now() }),
    },
  };
}

/** A task never has more than its starter, nor a child more than its parent. */
function roleOf(asked: Role | undefined, usual: Role, caller: Caller, parent: Parent): Role {
  const ceiling = parent && covers(caller.role, parent.role) ? parent.role : caller.role;
  if (asked && !covers(ceiling, asked)) {
    throw new AgencyError(
      'forbidden',
      `The most that this task may be given is the ${ceiling} role.`,
    );
  }
  return asked ?? (covers(ceiling, usual) ? usual : ceiling);
}

function directoryOf({ directory, worktree }: NewTask, parent: Parent): string | undefined {
  if (parent && (directory || worktree))
    throw new AgencyError('invalid', "A child works in its parent's directory.");
  return parent?.workspace.directory ?? directory;
}

function newFolder(home: LocalHome, taskId: string): string {
  const folder = join(home.stateDirectory, 'folders', taskId);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}
