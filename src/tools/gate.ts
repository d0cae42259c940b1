import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../models/prompt.ts';
import { messageOf } from '../protocol/errors.ts';
import { describeIssues } from '../protocol/issues.ts';
import type { ToolCall } from '../protocol/models.ts';
import { covers } from '../protocol/roles.ts';
import { clip } from '../protocol/text.ts';
import type { Question, ToolIntent, ToolResult } from '../protocol/tools.ts';
import { recoverCall } from './recovery.ts';
import type { ToolRegistry } from './registry.ts';
import { Refusal, type Tool, type ToolContext } from './tool.ts';

export interface GateRequest {
  call: ToolCall;
  /** The tools that the caller's definition lists. */
  allowed: readonly string[];
  /** What a person last said about this call. */
  answer?: { question: Question; approved: boolean; note?: string };
  /** Commits the start of a call that has effects. Whatever it throws ends the attempt unrun. */
  begin(title: string, intent: ToolIntent): Promise<void>;
}

export type GateOutcome = { suspend: Question } | { title: string; result: ToolResult };

/** The one way to a tool: schema, then permission, then approval, then the tool in its sandbox. */
export async function passGate(
  registry: ToolRegistry,
  request: GateRequest,
  context: ToolContext,
): Promise<GateOutcome> {
  const { call, answer } = request;
  let title = call.tool;
  let committing = false;
  try {
    const tool = findTool(registry, request, context);
    const input = parseInput(tool, call.input);
    title = tool.title(input);
    if (answer && !answer.approved) throw new Refusal(rejection(answer.note));

    const attempt = async (): Promise<GateOutcome> => {
      const doubt = await tool.judge?.(input, context);
      const question = doubt && { title, paths: undefined, risk: tool.risk, ...doubt };
      if (question && !isDeepStrictEqual(question, answer?.question)) return { suspend: question };

      const { intent, run } = await tool.prepare(input, context);
      context.signal.throwIfAborted();
      committing = true;
      if (intent) await request.begin(title, intent);
      committing = false;
      const result = await run().catch((error) => {
        if (intent && context.signal.aborted) return recoverCall(intent, context);
        throw error;
      });
      return { title, result };
    };
    return await (tool.risk === 'read'
      ? attempt()
      : context.workspace.inTurn(context.signal, attempt));
  } catch (error) {
    if (committing || error === context.signal.reason) throw error;
    const status = error instanceof Refusal ? 'refused' : 'error';
    return { title, result: { status, output: messageOf(error) } };
  }
}

function findTool(registry: ToolRegistry, { call, allowed }: GateRequest, { role }: ToolContext) {
  const tool = registry.get(call.tool);
  if (tool && !covers(role, tool.role)) {
    const need = `${tool.name} needs the ${tool.role} role, and this task is a ${role}'s.`;
    throw new Refusal(`${need} Do without it, or say what should be done.`);
  }
  if (tool && allowed.includes(tool.name)) return tool;
  const names = registry.offers(allowed, role).map(({ name }) => name);
  throw new Refusal(`You have no tool "${clip(call.tool, 100)}". Yours are: ${names.join(', ')}.`);
}

function parseInput(tool: Tool, input: unknown): unknown {
  if (!isObject(input)) {
    const got = clip(typeof input === 'string' ? input : JSON.stringify(input), 200);
    throw new Error(`Nothing was run: the arguments are not one complete JSON object. Got: ${got}`);
  }
  // Some models write null for an argument that they mean to leave out.
  const parsed = tool.input.safeParse(
    JSON.parse(JSON.stringify(input), (_, value) => value ?? undefined),
  );
  if (parsed.success) return parsed.data;
  throw new Error(`Nothing was run. Mend the arguments: ${describeIssues(parsed.error)}`);
}

function rejection(note: string | undefined): string {
  const said = note ? `The user rejected this call: ${note}` : 'The user rejected this call.';
  return `${said}\nDo not try to get round that.`;
}
