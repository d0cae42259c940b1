import { setTimeout as sleep } from 'node:timers/promises';
import { ATTEMPTS, backoffMs } from '../../models/backoff.ts';
import { readKey } from '../../models/credentials.ts';
import { retryAfterMs } from '../../models/failure.ts';
import { createFetch, limitSilence } from '../../models/fetch.ts';
import { networkFor } from '../../models/network.ts';
import type { Environment } from '../../protocol/environment.ts';
import { codeOf, messageOf } from '../../protocol/errors.ts';
import type { TelemetryConfig } from '../../protocol/telemetry-config.ts';
import { headline, plural } from '../../protocol/text.ts';
import { ENCODINGS } from './otlp.ts';

export type ExportConfig = TelemetryConfig & { endpoint: string };

export interface Shutdown {
  /** From here on, nobody waits to try again. */
  begun: AbortSignal;
  overdue: AbortSignal;
}

interface Refusal {
  reason: string;
  final?: boolean;
  waitMs?: number;
}

const PATH = '/v1/traces';
const SILENCE_MS = 10_000;
const LONGEST_WAIT_MS = 30_000;
/** Those that OTLP says to try again. */
const TRANSIENT_STATUSES = [429, 502, 503, 504];

/**
 * The way to the collector. The official exporter is not used, since it also takes its address and
 * headers from whatever OTEL_* variables the server has inherited.
 */
export class Collector {
  readonly #url: URL;
  readonly #fetch: typeof fetch;

  constructor(
    private readonly config: ExportConfig,
    private readonly env: Environment,
    private readonly shutdown: Shutdown,
  ) {
    this.#url = new URL(config.endpoint);
    const base = this.#url.pathname.replace(/\/$/, '');
    this.#url.pathname = base.endsWith(PATH) ? base : base + PATH;
    this.#fetch = createFetch(networkFor(config.endpoint, env));
    limitSilence(shutdown.overdue, SILENCE_MS);
  }

  async send(body: Uint8Array): Promise<void> {
    const { begun } = this.shutdown;
    const headers = this.#headers();
    for (let attempt = 1; ; attempt++) {
      const refusal = await this.#post(body, headers).catch(
        (error): Refusal => ({ reason: messageOf(error) || String(codeOf(error)) }),
      );
      if (!refusal) return;
      if (refusal.final || attempt === ATTEMPTS || begun.aborted) {
        throw new Error(`${this.#url.origin}: ${refusal.reason}`);
      }
      const wait = Math.min(refusal.waitMs || backoffMs(attempt), LONGEST_WAIT_MS);
      await sleep(wait, undefined, { signal: begun }).catch(() => {});
    }
  }

  async #post(body: Uint8Array, headers: Record<string, string>): Promise<Refusal | undefined> {
    const signal = this.shutdown.overdue;
    const response = await this.#fetch(this.#url, { method: 'POST', headers, body, signal });
    const answer = new Uint8Array(await response.arrayBuffer());
    const { status } = response;
    if (response.ok) return this.#rejectionIn(answer);
    const waitMs = retryAfterMs(Object.fromEntries(response.headers));
    return { reason: `HTTP ${status}`, final: !TRANSIENT_STATUSES.includes(status), waitMs };
  }

  #rejectionIn(answer: Uint8Array): Refusal | undefined {
    const { serializer } = ENCODINGS[this.config.protocol];
    const { rejectedSpans, errorMessage = '' } =
      serializer.deserializeResponse(answer)?.partialSuccess ?? {};
    if (!Number(rejectedSpans)) return undefined;
    const reason = `it rejected ${plural(Number(rejectedSpans), 'span')}: ${headline(errorMessage, 200)}`;
    return { reason, final: true };
  }

  #headers(): Record<string, string> {
    const { headers_env, protocol } = this.config;
    const own = Object.entries(headers_env).map(([header, variable]) => {
      const value = readKey(this.env, variable);
      if (value) return [header, value];
      throw new Error(`${variable} is not set. Export it, and run \`agency server stop\`.`);
    });
    return { ...Object.fromEntries(own), 'content-type': ENCODINGS[protocol].type };
  }
}
