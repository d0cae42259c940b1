import type { Handlers } from '../gateway/rpc.ts';
import { rulesAround } from '../memory/project/rules.ts';
import { readKey } from '../models/credentials.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { MEMORY_METHODS } from '../protocol/memory-methods.ts';
import type { Session } from '../protocol/sessions.ts';
import type { TeamStore } from '../store/store.ts';
import { mainCheckout, wholeProject } from '../workspace/project.ts';
import type { Host } from './intake.ts';
import { placeOf } from './project.ts';
import { visit } from './visit.ts';
import { loadYaml } from './yaml-file.ts';

export function memoryHandlers(
  runtime: Runtime,
  host: Host,
): Pick<Handlers, keyof typeof MEMORY_METHODS> {
  const { store, workspaces } = runtime;
  const rootAt = (directory: string) => placeOf(directory, host.home).root;

  return {
    'session.list': async ({ directory, mine, limit }, { teamId, user }) =>
      store.team(teamId).sessions.newest(limit, {
        project: directory && wholeProject(rootAt(directory)),
        user: mine ? user : undefined,
      }),

    'session.get': ({ session_id, limit }, { teamId }) =>
      sessionOf(store.team(teamId), session_id, limit),

    async 'session.forget'({ session_id: prefix, text }, { teamId, user }) {
      const team = store.team(teamId);
      const { session_id, project, standing } = await sessionOf(team, prefix);
      if (!standing.some((each) => each.text === text)) {
        throw new AgencyError('not_found', 'The session has no such constraint.');
      }
      const entry = { type: 'constraint.forgotten', text } as const;
      await team.sessions.append(
        { session_id, project, user, entry },
        new Date(runtime.now()).toISOString(),
      );
      return sessionOf(team, session_id);
    },

    async 'memory.get'({ directory }, { teamId }) {
      const team = store.team(teamId);
      const project = mainCheckout(rootAt(directory));
      const rules = await visit(runtime, team, host, { directory }, async (workspace) =>
        rulesAround(workspace),
      );
      return { project, notes: await team.notes.of(project), files: rules.map(({ file }) => file) };
    },

    async 'memory.change'({ directory, env = host.env, add, rewrite, forget }, { teamId, user }) {
      const { notes } = store.team(teamId);
      const project = mainCheckout(rootAt(directory));
      const masker = workspaces.masker(rootAt(directory), keysIn(env, host));
      const masked = {
        add: add.map((text) => masker.mask(text)),
        rewrite: rewrite.map((note) => ({ ...note, text: masker.mask(note.text) })),
      };
      await notes.change(project, { ...masked, forget }, user);
      return notes.of(project);
    },
  };
}

async function sessionOf({ sessions }: TeamStore, idPrefix: string, limit = 1): Promise<Session> {
  const { turnsOf } = await import('../memory/sessions/turns.ts');
  const { standingIn } = await import('../memory/sessions/standing.ts');
  const summary = await sessions.summary(await sessions.find(idPrefix));
  const turns = turnsOf((await sessions.read(summary.session_id)).slice(0, summary.version));
  return { ...summary, turns: turns.slice(-limit), standing: standingIn(turns) };
}

/** A note outlives the choice of a model, so every key counts. */
function keysIn(env: Environment, { home }: Host): string[] {
  const { providers } = loadYaml(UserConfig, home.configFile);
  const configured = Object.values(providers).map(({ api_key_env }) => api_key_env);
  const isKey = (name: string) => configured.includes(name) || /_(?:KEY|TOKEN)$/.test(name);
  return Object.keys(env).flatMap((name) => (isKey(name) && readKey(env, name)) || []);
}
