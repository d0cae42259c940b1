import * as z from 'zod';
import { AgencyError, messageOf } from '../protocol/errors.ts';
import { describeIssues } from '../protocol/issues.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type Input, METHODS, type Method, type Output } from '../protocol/methods.ts';
import { covers } from '../protocol/roles.ts';
import type { Caller } from '../store/tokens.ts';

export type Handlers = { [M in Method]: (input: Input<M>, caller: Caller) => Promise<Output<M>> };

export type Invoke = (method: string, params: unknown) => Promise<unknown>;

const Request = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string(), z.number(), z.null()]).optional(),
  method: z.string(),
  params: z.unknown().optional(),
});

/** Checks a call against the method table, and hands it to its handler. */
export function dispatch(handlers: Handlers, caller: Caller, method: string, params: unknown) {
  if (!Object.hasOwn(METHODS, method)) {
    throw new AgencyError('unknown_method', `The methods are: ${Object.keys(METHODS).join(', ')}.`);
  }
  const { role, input } = METHODS[method as Method];
  if (!covers(caller.role, role)) {
    throw new AgencyError(
      'forbidden',
      `${method} needs the ${role} role. This token is a ${caller.role}'s.`,
    );
  }
  return handlers[method as Method](parseParams(input as z.ZodType, params) as never, caller);
}

export function parseParams<Value>(schema: z.ZodType<Value>, params: unknown): Value {
  const parsed = schema.safeParse(params ?? {});
  if (!parsed.success) throw new AgencyError('invalid', describeIssues(parsed.error));
  return parsed.data;
}

export function asAgencyError(error: unknown, report: (error: unknown) => void): AgencyError {
  if (error instanceof AgencyError) return error;
  report(error);
  return new AgencyError('internal', `The server ran into a fault: ${messageOf(error)}`);
}

export function failure(id: unknown, error: AgencyError) {
  return { jsonrpc: '2.0', id, error: error.toWire() };
}

/** Answers one JSON-RPC 2.0 message, which may be a batch. Notifications get no answer. */
export async function answerMessage(
  text: string,
  invoke: Invoke,
  report: (error: unknown) => void,
): Promise<object | undefined> {
  const answer = async (message: unknown) => {
    const request = Request.safeParse(message);
    if (!request.success)
      return failure(null, new AgencyError('bad_request', describeIssues(request.error)));
    const { id, method, params } = request.data;
    try {
      const result = await invoke(method, params);
      return id === undefined ? undefined : { jsonrpc: '2.0', id, result };
    } catch (error) {
      const known = asAgencyError(error, report);
      return id === undefined ? undefined : failure(id, known);
    }
  };

  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch (error) {
    return failure(null, new AgencyError('parse', messageOf(error)));
  }
  if (!Array.isArray(message)) return answer(message);
  if (message.length === 0 || message.length > LIMITS.batchCalls) {
    return failure(
      null,
      new AgencyError('bad_request', `A batch holds 1 to ${LIMITS.batchCalls} calls.`),
    );
  }
  const answers = (await Promise.all(message.map(answer))).filter(Boolean);
  return answers.length > 0 ? answers : undefined;
}
