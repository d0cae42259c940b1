import type { Handlers } from '../gateway/rpc.ts';
import { rulesAround } from '../memory/project/rules.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import type { MEMORY_METHODS } from '../protocol/memory-methods.ts';
import { wholeProject } from '../workspace/project.ts';
import type { Host } from './intake.ts';
import { placeOf } from './project.ts';
import { visit } from './visit.ts';

export function memoryHandlers(
  runtime: Runtime,
  host: Host,
): Pick<Handlers, keyof typeof MEMORY_METHODS> {
  const { store, workspaces } = runtime;
  const projectAt = (directory: string) => wholeProject(placeOf(directory, host.home).root);

  return {
    'session.list': async ({ directory, mine, limit }, { teamId, user }) =>
      store.team(teamId).sessions.newest(limit, {
        project: directory && projectAt(directory),
        user: mine ? user : undefined,
      }),

    async 'session.get'({ session_id: prefix, limit }, { teamId }) {
      const { turnsOf } = await import('../memory/sessions/turns.ts');
      const { standingIn } = await import('../memory/sessions/standing.ts');
      const { sessions } = store.team(teamId);
      const summary = await sessions.summary(await sessions.find(prefix));
      const turns = turnsOf((await sessions.read(summary.session_id)).slice(0, summary.version));
      return { ...summary, turns: turns.slice(-limit), standing: standingIn(turns) };
    },

    async 'memory.get'({ directory }, { teamId }) {
      const team = store.team(teamId);
      const project = projectAt(directory);
      const rules = await visit(runtime, team, host, { directory }, async (workspace) =>
        rulesAround(workspace),
      );
      return { project, notes: await team.notes.of(project), files: rules.map(({ file }) => file) };
    },

    async 'memory.change'({ directory, add, rewrite, forget }, { teamId, user }) {
      const { notes } = store.team(teamId);
      const project = projectAt(directory);
      const masker = workspaces.masker(placeOf(directory, host.home).root);
      const masked = {
        add: add.map((text) => masker.mask(text)),
        rewrite: rewrite.map((note) => ({ ...note, text: masker.mask(note.text) })),
      };
      await notes.change(project, { ...masked, forget }, user);
      return notes.of(project);
    },
  };
}
