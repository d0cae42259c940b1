import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../protocol/errors.ts';
import { conform } from '../protocol/lenient.ts';
import { readJson } from '../protocol/loose-json.ts';
import type { ToolCall } from '../protocol/models.ts';
import { isObject } from '../protocol/parts.ts';
import { covers } from '../protocol/roles.ts';
import { clip } from '../protocol/text.ts';
import type { Question, ToolIntent, ToolResult } from '../protocol/tools.ts';
import { judgeLocation } from './file-access.ts';
import { questionAbout, reasonsOf, unsettled } from './questions.ts';
import { recoverCall } from './recovery.ts';
import type { ToolRegistry } from './registry.ts';
import { type CallContext, Refusal, Setback, type Tool, type ToolContext } from './tool.ts';

export interface GateRequest {
  call: ToolCall;
  /** The tools that the caller's definition lists. */
  allowed: readonly string[];
  /** What a person last said about this call. */
  answer?: { question: Question; approved: boolean; note?: string };
  /** Tells that another task keeps the call waiting. */
  onHeldUp(): Promise<void>;
  /** Commits the start of a call that has effects. Whatever it throws ends the attempt unrun. */
  begin(title: string, intent: ToolIntent): Promise<void>;
}

export type GateOutcome = { suspend: Question } | { title: string; result: ToolResult };

class Suspension extends Error {
  constructor(readonly question: Question) {
    super(question.title);
  }
}

/** The one way to a tool: schema, then permission, then approval, then the tool in its sandbox. */
export async function passGate(
  registry: ToolRegistry,
  request: GateRequest,
  context: ToolContext,
): Promise<GateOutcome> {
  const { call, answer } = request;
  const { signal, workspace } = context;
  let title = call.tool;
  const stopped = (error: unknown): GateOutcome => {
    if (error === signal.reason) throw error;
    if (error instanceof Suspension) return { suspend: error.question };
    const result = error instanceof Setback ? error.result : { status: 'error' as const };
    return { title, result: { ...result, output: workspace.masker.mask(messageOf(error)) } };
  };

  let tool: Tool;
  let input: unknown;
  try {
    tool = findTool(registry, request, context);
    input = parseInput(tool, call.input);
    title = tool.title(input);
    if (answer && !answer.approved) throw new Refusal(rejection(answer.note));
  } catch (error) {
    return stopped(error);
  }

  const releases: (() => void)[] = [];
  const demand: CallContext['demand'] = async (concerns, reach) => {
    const open = await unsettled(concerns, context);
    if (open[0]?.verdict === 'deny') throw new Refusal(`Not allowed. ${reasonsOf(open)}`);
    if (open.length === 0) return;
    const question = questionAbout(open, { title, reach, risk: tool.risk });
    // A pattern is stored for good, and shown to the whole team.
    if (question.patterns?.some((each) => workspace.masker.mask(each) !== each)) {
      question.patterns = undefined;
    }
    if (!isDeepStrictEqual(question, answer?.question)) throw new Suspension(question);
  };
  const callContext: CallContext = {
    ...context,
    allowed: request.allowed,
    demand,
    async locate(path) {
      const location = await workspace.locate(path);
      await demand(judgeLocation(location, tool, context), 'It can write to that one file.');
      return location;
    },
    async lease(names) {
      releases.push(await workspace.leases.take(names, signal, request.onHeldUp));
    },
  };

  try {
    const plan = await tool.prepare(input, callContext).catch(stopped);
    if (!('run' in plan)) return plan;
    signal.throwIfAborted();
    if (plan.intent) await request.begin(title, plan.intent);
    try {
      return { title, result: tool.output.parse(await plan.run()) };
    } catch (error) {
      if (!plan.intent || !signal.aborted) return stopped(error);
      return { title, result: await recoverCall(plan.intent, context) };
    }
  } finally {
    for (const release of releases) release();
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
  const output = `You have no tool "${clip(call.tool, 100)}". Yours are: ${names.join(', ')}.`;
  throw new Refusal(output, { malformed: true });
}

function parseInput(tool: Tool, input: unknown): unknown {
  const malformed = (output: string) => new Setback({ status: 'error', output, malformed: true });
  if (!isObject(input)) {
    const text = typeof input === 'string' ? input : JSON.stringify(input);
    const reading = readJson(text);
    const fault = 'problem' in reading ? ` ${reading.problem}` : '';
    throw malformed(
      `Nothing was run: the arguments are not one complete JSON object.${fault} Got: ${clip(text, 200)}`,
    );
  }
  const reading = conform(tool.input, input, { verbatim: tool.risk !== 'read' });
  if ('value' in reading) return reading.value;
  throw malformed(`Nothing was run. Mend the arguments: ${reading.problem}`);
}

function rejection(note: string | undefined): string {
  const said = note ? `The user rejected this call: ${note}` : 'The user rejected this call.';
  return `${said}\nDo not try to get round that.`;
}
