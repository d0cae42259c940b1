import { describeProject } from '../../agents/briefing.ts';
import { dependenciesOf } from '../../memory/project/dependencies.ts';
import {
  describeRules,
  type RuleFile,
  rulesAbove,
  rulesAround,
} from '../../memory/project/rules.ts';
import type { EventOf } from '../../protocol/events.ts';
import { tagged } from '../../protocol/text.ts';
import { mainCheckout } from '../../workspace/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';
import { type Section, type Told, versioned } from './section.ts';

const topicOf = ({ file }: RuleFile) => `rules ${file}`;

export async function projectSection(drive: Drive): Promise<Section> {
  const { state } = drive.journal;
  const dependencies = await dependenciesOf(workspaceOf(drive, state));
  return { topic: 'project', text: describeProject(state.spec, dependencies) };
}

/** The project's files of rules and its notes. Every agent is told them, and again if they change. */
export async function rulesSection(drive: Drive): Promise<Section> {
  const workspace = workspaceOf(drive, drive.journal.state);
  const { root, directory } = workspace.spec;
  const files = rulesAround(workspace).map((file) => describeRules(file, directory));
  const notes = (await drive.team.notes.of(mainCheckout(root))).map(
    ({ text }) => `- ${workspace.masker.mask(text)}`,
  );
  const all = [...files, ...(notes.length > 0 ? [tagged('notes', notes.join('\n'))] : [])];
  const order = all.length > 1 ? ' Where they differ, the later wins.' : '';
  const text = all.length > 0 ? [`Follow the project's rules.${order}`, ...all].join('\n') : '';
  return versioned('rules', text);
}

/** The rules of these files' folders, if the agent has not had them. */
export function rulesFor(
  paths: readonly string[],
  workspace: Workspace,
  told: Told,
): Pick<EventOf<'tool.executed'>, 'rules' | 'told'> {
  const news = rulesAbove(paths, workspace).filter((file) => !told.has(topicOf(file)));
  if (news.length === 0) return {};
  const texts = news.map((file) => describeRules(file, workspace.spec.directory));
  return {
    rules: ["In their own folders, these rules go before the project's others:", ...texts].join(
      '\n',
    ),
    told: Object.fromEntries(news.map((file) => [topicOf(file), ''])),
  };
}
