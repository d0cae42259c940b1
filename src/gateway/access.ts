import { AgencyError } from '../protocol/errors.ts';
import type { Store } from '../store/store.ts';
import type { Caller } from '../store/tokens.ts';
import type { RateLimit } from './rate-limit.ts';

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Every request comes through here. Loopback is no proof: any web page can send to it. */
export async function admit(
  header: (name: string) => string | undefined,
  store: Store,
  rateLimit: RateLimit,
): Promise<Caller> {
  const host = header('host') ?? '';
  const origin = header('origin');
  if (!LOOPBACK_HOST.test(host)) {
    throw new AgencyError(
      'forbidden',
      'The Host header must name this machine by its loopback address.',
    );
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new AgencyError('forbidden', 'Requests from other origins are refused.');
  }

  const token = /^Bearer +(\S+)$/i.exec(header('authorization') ?? '')?.[1];
  const caller = token ? await store.authenticate(token) : undefined;
  rateLimit.take(caller?.tokenId ?? 'anonymous');
  if (caller) return caller;
  const advice = 'Send "Authorization: Bearer TOKEN". `agency token create` makes one.';
  throw new AgencyError('unauthorized', token ? 'This token is unknown or revoked.' : advice);
}
