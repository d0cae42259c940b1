import type { LanguageModelV4Usage } from '@ai-sdk/provider';
import { codeOf, messageOf } from '../protocol/errors.ts';
import type { ModelFailed, Route } from '../protocol/models.ts';
import { headline } from '../protocol/text.ts';

interface Details {
  status?: number;
  retryAfterMs?: number;
  sent?: false;
  /** What the provider counted for a reply that is of no use. */
  billed?: LanguageModelV4Usage;
}

export class ModelFailure extends Error {
  constructor(
    message: string,
    /** Unless it is permanent, the same request may work later. */
    readonly kind: ModelFailed['failure'],
    readonly details: Details = {},
  ) {
    super(message);
  }
}

/** What the provider packages attach to HTTP errors and to errors inside a stream. */
interface ProviderError {
  statusCode?: number;
  /** Where compatible servers put the status of an error that comes inside a stream. */
  code?: unknown;
  type?: unknown;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

type Peer = Pick<Route, 'base_url' | 'key_env' | 'key_command'>;

/** With 424, Bedrock says that the model behind it failed. */
const TRANSIENT_STATUSES = [408, 409, 424, 429];
const LONGEST_RETRY_AFTER_MS = 24 * 60 * 60_000;
const UNTRUSTED_CERTIFICATE = /CERT|UNABLE_TO_VERIFY/;

export function classify(error: unknown, route: Peer, secrets: string[] = []): ModelFailure {
  const cause = (error as Error | null)?.cause ?? error;
  if (cause instanceof ModelFailure) return cause;
  const {
    code,
    type,
    statusCode = httpStatus(code) ?? (type === 'invalid_request_error' ? 400 : undefined),
    responseHeaders,
    responseBody,
  } = Object(error) as ProviderError;
  // Some servers quote the key that they refuse.
  const quote = (text: string) =>
    headline(
      secrets.reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text),
      600,
    );

  if (UNTRUSTED_CERTIFICATE.test(String(codeOf(cause)))) {
    const advice = "For a private authority, set NODE_EXTRA_CA_CERTS to its certificate's file.";
    return new ModelFailure(
      `${route.base_url}: ${quote(messageOf(cause))}. ${advice}`,
      'permanent',
    );
  }
  if (statusCode === undefined || statusCode < 300) {
    const reason = quote(messageOf(cause) || (codeOf(cause) ?? ''));
    return new ModelFailure(`No complete answer from ${route.base_url}: ${reason}`, 'transient');
  }
  const reason = quote(messageOf(error) || (responseBody ?? ''));
  return new ModelFailure(
    `HTTP ${statusCode}: ${reason}${adviceFor(statusCode, route)}`,
    statusCode >= 500 || TRANSIENT_STATUSES.includes(statusCode) ? 'transient' : 'permanent',
    { status: statusCode, retryAfterMs: retryAfterMs(responseHeaders) },
  );
}

function httpStatus(code: unknown): number | undefined {
  return /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined;
}

function adviceFor(status: number, { key_env, key_command, base_url }: Peer): string {
  const source = key_env ?? `the provider's api_key_${key_command ? 'command' : 'env'}`;
  if (status === 401) return ` (check ${source})`;
  if (status === 404 || status < 400) return ` (check the model's name, and the URL ${base_url})`;
  return '';
}

export function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const header = headers['retry-after'] ?? '';
  const wait = [
    Number(headers['retry-after-ms']),
    header ? Number(header) * 1000 : Number.NaN,
    Date.parse(header) - Date.now(),
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(0, wait), LONGEST_RETRY_AFTER_MS);
}
