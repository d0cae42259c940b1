import type { Conversation } from '../../agents/conversation.ts';
import { ATTEMPTS } from '../../models/backoff.ts';
import type { AgentDefinition } from '../../protocol/agents.ts';
import { onlyReads } from '../../protocol/intents.ts';
import type { Route } from '../../protocol/models.ts';
import type { TaskAgent, TaskSpec } from '../../protocol/task.ts';

/** Whether the task is a question for one agent, and wants its answer in prose. */
export function indexCanAnswer(
  { intent, pipeline }: Pick<TaskSpec, 'intent' | 'pipeline'>,
  agent: AgentDefinition,
): boolean {
  const [step, another] = Object.values(pipeline.steps);
  return onlyReads(intent) && step !== undefined && 'agent' in step && !another && !agent.output;
}

/**
 * Why no model can answer, if that is so. An answer that is under way, or a provider that has named
 * its time, is waited for until a person would be asked.
 */
export function whyNoModel({ routes }: TaskAgent, { outage, replies }: Conversation) {
  if (routes.length === 0) return 'No model is set up';
  if (!outage) return undefined;
  const { failures, refusals, holds, retryAt, error } = outage;
  const hasFailed = ({ name }: Route) => name in refusals || (failures[name] ?? 0) >= ATTEMPTS;
  // The second hold in a row tells a breaker that is open from a short pause.
  const isDown = !retryAt || (replies === 0 && (routes.every(hasFailed) || holds > 1));
  return isDown ? `No model could be reached (${error})` : undefined;
}
