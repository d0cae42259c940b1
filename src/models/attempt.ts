import type { AgentModels, Route, Usage } from '../protocol/models.ts';
import { callModel, type ModelRequest, type Reply } from './call.ts';
import { candidatesFor, choose, type Option } from './choice.ts';
import { priceUsage } from './cost.ts';
import { ModelFailure } from './failure.ts';
import type { Models } from './models.ts';
import { NO_OUTAGE, type Outage } from './outage.ts';
import { planRetry, type Setback } from './retries.ts';
import { untilAborted } from './waiting.ts';
import { estimateTokens } from './window.ts';

/** A longer wait for a breaker goes into the log, which shows it and frees the worker. */
const QUEUE_MS = 10_000;
const SHORTEST_STAY_MS = 30_000;
const LONGEST_STAY_MS = 20 * 60_000;

export type Attempt = { route: Route; duration_ms: number } & (
  | { reply: Reply }
  | (Setback & { usage?: Usage })
);

/** Tries the best model that will have the request, and plans the next try if that fails. */
export async function attemptReply(
  agent: AgentModels,
  known: Outage | undefined,
  request: ModelRequest,
  models: Models,
): Promise<Attempt> {
  const { instructions, messages, tools, caller, credentials, signal } = request;
  const outage = known ?? NO_OUTAGE;
  const size = estimateTokens(instructions + JSON.stringify(tools), messages);
  const last = messages.findLast((message) => message.role === 'assistant')?.model;
  const { stayUntil = 0, asked } = models.noteOf(caller) ?? {};
  const options = candidatesFor(
    agent.routes,
    size,
    models.now() < stayUntil ? last : undefined,
  ).map((route) => ({ route, breaker: models.breakerOf(route, credentials) }));
  if (asked) {
    models.setNote(caller, {});
    for (const { breaker } of options) breaker.endPause();
  }

  const queued = performance.now();
  const pick = () => choose(options, outage, models.now()) ?? (options[0] as Option);
  let { route, breaker } = pick();
  // Nothing is awaited between the last choice and the entry, so nobody else can take the room.
  while (!breaker.admits(models.now(), caller)) {
    const leftMs = queued + QUEUE_MS - performance.now();
    const pauseMs = breaker.until - models.now();
    if (leftMs <= Math.max(0, pauseMs)) break;
    await untilAborted(breaker.nextEnd(pauseMs > 0 ? pauseMs : leftMs), signal);
    ({ route, breaker } = pick());
  }

  const setback = (failure: ModelFailure, since: number): Attempt => {
    const duration_ms = Math.round(performance.now() - since);
    const failing = { route, failure, duration_ms };
    const next = planRetry(failing, options, outage, agent.outage_limit_ms, models.now());
    if (!next.failed.retry_at && !next.verdict) models.setNote(caller, { asked: true });
    const { billed } = failure.details;
    const usage = billed?.inputTokens.total ? priceUsage(billed, route.price) : undefined;
    return { route, duration_ms, ...next, usage };
  };
  if (!breaker.admits(models.now(), caller)) {
    const reason = `Not sent, since the model is failing: ${breaker.error}`;
    return setback(new ModelFailure(reason, 'transient', { sent: false }), queued);
  }

  const started = performance.now();
  const ticket = breaker.enter(models.now(), caller);
  try {
    const reply = await callModel(route, request, size, models.now);
    breaker.succeeded(ticket);
    if (route !== options[0]?.route) {
      models.setNote(caller, { stayUntil: models.now() + stayMs(outage) });
    }
    return { route, duration_ms: Math.round(performance.now() - started), reply };
  } catch (error) {
    const isFailure = error instanceof ModelFailure;
    // A job's own, shorter time-out says nothing of the model.
    const isImpatient = (request.patienceMs ?? Infinity) < route.timeout_ms;
    const counts =
      isFailure && (error.kind === 'timeout' ? !isImpatient : error.kind === 'transient');
    if (counts) breaker.failed(ticket, error, models.now());
    else breaker.leave(ticket);
    if (isFailure) return setback(error, started);
    throw error;
  }
}

/** Going back to a model that still hangs or refuses would waste the same time at every step. */
function stayMs({ lostMs, refusals }: Outage): number {
  if (Object.keys(refusals).length > 0) return LONGEST_STAY_MS;
  return Math.min(Math.max(4 * lostMs, SHORTEST_STAY_MS), LONGEST_STAY_MS);
}
