import type * as z from 'zod';
import { BUILT_IN_AGENTS } from '../agents/built-in/index.ts';
import { BUILT_IN_PIPELINES } from '../orchestration/built-in/index.ts';
import { AgentDefinition, PipelineDefinition } from '../protocol/definitions.ts';
import { AgencyError } from '../protocol/errors.ts';
import { parseYaml } from './yaml-file.ts';

export const agentNamed = lookUp('agent', AgentDefinition, BUILT_IN_AGENTS);
export const pipelineNamed = lookUp('pipeline', PipelineDefinition, BUILT_IN_PIPELINES);

function lookUp<Value>(noun: string, schema: z.ZodType<Value>, texts: ReadonlyMap<string, string>) {
  const parsed = new Map<string, Value>();
  return (id: string): Value => {
    const text = texts.get(id);
    if (text === undefined) {
      throw new AgencyError(
        'invalid',
        `There is no ${noun} "${id}". Use one of: ${[...texts.keys()].join(', ')}.`,
      );
    }
    const definition = parsed.get(id) ?? parseYaml(schema, text, `${id}.yaml`);
    parsed.set(id, definition);
    return definition;
  };
}
