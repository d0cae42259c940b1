import { stringify } from 'yaml';
import * as z from 'zod';
import type { AgentDefinition } from '../protocol/agents.ts';
import type { EventOf } from '../protocol/events.ts';
import { extract } from '../protocol/lenient.ts';
import { Review } from '../protocol/plans.ts';
import { clip } from '../protocol/text.ts';
import { describePlan, inOrder, planFor } from './plans.ts';

const MAX_PROSE = 20_000;

type Result = Pick<EventOf<'step.finished'>, 'outcome' | 'summary' | 'format' | 'plan'>;

/** How the agent's work can end, from best to worst. */
export function verdictsOf({ output }: AgentDefinition): string[] {
  if (output === 'review') return Review.shape.verdict.options;
  return (output !== 'plan' && output?.properties?.verdict?.enum) || ['done'];
}

export function formatOf({ output }: AgentDefinition) {
  return typeof output === 'object' ? 'json' : output;
}

export function canEdit({ tools }: AgentDefinition): boolean {
  return tools.includes('edit_file') || tools.includes('write_file');
}

/** Tells an agent the form of its last reply. `workers` are those whom a plan can name. */
export function describeOutput(
  { output }: AgentDefinition,
  workers: readonly AgentDefinition[],
): string {
  const end = 'End with a reply that has no tool call, and holds one JSON object';
  if (output === 'review') {
    return `${end}:\n{"verdict": "approve" or "request_changes", "findings": [{"file", "line"?, "message"}]}`;
  }
  if (output !== 'plan') return output ? `${end} that fits: ${JSON.stringify(output)}` : '';

  const [usual, ...others] = workers;
  const named = others.map(({ id, summary }) => `\n- ${id}: ${summary}`).join('');
  const choice = named && `\nA step goes to ${usual?.id}, unless its "agent" names one of:${named}`;
  return `${end}:\n{"steps": [{"id", "goal", "files": [paths], "after"?: [ids], "check"?: command}]}${choice}`;
}

/** Reads the words that ended an agent's turn, or says what the agent must mend. */
export function readOutput(
  agent: AgentDefinition,
  words: string,
  workers: readonly string[],
): Result | { problem: string } {
  const { output } = agent;
  if (output === 'plan') {
    const read = extract(planFor(workers), words);
    if ('problem' in read) return read;
    const plan = inOrder(read.value.steps);
    return { outcome: 'done', summary: describePlan(plan), format: output, plan };
  }
  if (output === 'review') {
    const read = extract(ActionableReview, words);
    if ('problem' in read) return read;
    return { outcome: read.value.verdict, summary: describeReview(read.value), format: output };
  }

  const summary = clip(words.trim(), MAX_PROSE);
  if (!output) return { outcome: 'done', summary };
  const verdicts = output.properties?.verdict;
  // A pipeline could not go on without the verdict.
  const needed = verdicts?.enum && verdicts.default === undefined ? ['verdict'] : [];
  const required = [...(output.required ?? []), ...needed];
  const read = extract(z.fromJSONSchema({ ...output, required }), words);
  if ('problem' in read) return read;
  const { verdict } = read.value as { verdict: string };
  // Prose around the JSON may say more than it does.
  const isBare = /^(```\w*\s*)?\{.*\}\s*(```)?$/s.test(words.trim());
  const shown = isBare ? clip(stringify(read.value, { lineWidth: 0 }).trim(), MAX_PROSE) : summary;
  return { outcome: verdicts?.enum ? verdict : 'done', summary: shown, format: 'json' };
}

const ActionableReview = Review.refine(
  ({ verdict, findings }) => verdict === 'approve' || findings.length > 0,
  { path: ['findings'], error: 'say what must change' },
);

function describeReview({ verdict, findings }: Review): string {
  const lines = findings.map(
    ({ file, line, message }) => `- ${file}${line ? `:${line}` : ''}: ${message}`,
  );
  return [verdict === 'approve' ? 'Approved.' : 'Changes are requested:', ...lines].join('\n');
}
