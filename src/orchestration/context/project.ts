import { describeProject } from '../../agents/briefing.ts';
import { dependenciesOf } from '../../memory/project/dependencies.ts';
import {
  describeRules,
  type RuleFile,
  rulesAbove,
  rulesAround,
} from '../../memory/project/rules.ts';
import { pathsOf } from '../../protocol/changes.ts';
import type { EventOf } from '../../protocol/events.ts';
import { tagged } from '../../protocol/text.ts';
import type { ToolResult } from '../../protocol/tools.ts';
import { sha256 } from '../../store/hashes.ts';
import { wholeProject } from '../../workspace/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';
import type { Section } from './inputs.ts';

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
  const notes = (await drive.team.notes.of(wholeProject(root))).map(({ text }) => `- ${text}`);
  const all = [...files, ...(notes.length > 0 ? [tagged('notes', notes.join('\n'))] : [])];
  const order = all.length > 1 ? ' Where they differ, the later wins.' : '';
  const text = all.length > 0 ? [`Follow the project's rules.${order}`, ...all].join('\n') : '';
  return { topic: 'rules', version: sha256(text).slice(0, 8), text };
}

/** The rules of the folders in which a call has read or written, if its agent has not had them. */
export function rulesMetBy(
  { seen, changes = [] }: ToolResult,
  workspace: Workspace,
  told: ReadonlyMap<string, string>,
): Pick<EventOf<'tool.executed'>, 'rules' | 'told'> {
  const paths = seen ? [seen.path] : pathsOf(changes.slice(0, 1));
  const news = paths
    .flatMap((path) => rulesAbove(path, workspace))
    .filter((file) => !told.has(topicOf(file)));
  if (news.length === 0) return {};
  const texts = news.map((file) => describeRules(file, workspace.spec.directory));
  return {
    rules: ["In their own folders, these rules go before the project's others:", ...texts].join(
      '\n',
    ),
    told: Object.fromEntries(news.map((file) => [topicOf(file), ''])),
  };
}
