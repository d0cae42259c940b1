import { NoModel } from '../models/endpoints.ts';
import { type RouteSources, resolveModels } from '../models/routes.ts';
import { indexCanAnswer } from '../orchestration/answers/fallback.ts';
import type { AgentDefinition } from '../protocol/agents.ts';
import type { UserConfig } from '../protocol/config.ts';
import type { AgentModels } from '../protocol/models.ts';
import type { TaskAgent } from '../protocol/task.ts';
import type { Cast } from './casting.ts';

/** Gives each agent its limits and its models. `model` overrides the configured ones. */
export function staff(
  cast: Cast,
  model: string | undefined,
  sources: RouteSources & { config: UserConfig },
): Record<string, TaskAgent> {
  const modelsOf = (agent: AgentDefinition): AgentModels => {
    try {
      return resolveModels({ agent: agent.id, intent: cast.intent, model }, sources);
    } catch (error) {
      if (error instanceof NoModel && indexCanAnswer(cast, agent))
        return { routes: [], outage_limit_ms: 0 };
      throw error;
    }
  };
  return Object.fromEntries(
    cast.agents.map((agent) => {
      const limits = { ...agent.limits, ...sources.config.agents[agent.id] };
      return [agent.id, { ...agent, limits, ...modelsOf(agent) }];
    }),
  );
}
