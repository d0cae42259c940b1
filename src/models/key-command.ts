import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { OwnProviderConfig } from '../protocol/model-config.ts';
import type { KeyCommand } from '../protocol/models.ts';
import { sha256 } from '../store/hashes.ts';
import type { Key } from './credentials.ts';
import { ModelFailure } from './failure.ts';
import { runKeyCommand } from './key-process.ts';
import { untilAborted } from './waiting.ts';

const DEFAULT_TTL_MS = 5 * 60_000;
/** A key must still be good when its request arrives. */
const EXPIRY_MARGIN_MS = 60_000;
/** A key often stays good long after its renewal, so that it must still be masked. */
const REMEMBERED_SECRETS = 100;

/** These keys belong to no task, and all that the process shows must be free of them. */
const sources = new Map<string, KeySource>();
let secrets: string[] = [];

export function yieldedSecrets(): readonly string[] {
  return secrets;
}

export function keyCommandOf(provider: OwnProviderConfig, file: string): KeyCommand | undefined {
  const { api_key_command: text, api_key_ttl_ms: ttl_ms = DEFAULT_TTL_MS } = provider;
  return text ? { config_file: file, digest: sha256(text), ttl_ms } : undefined;
}

export function keySourceFor(command: KeyCommand): KeySource {
  const id = `${command.digest} ${command.ttl_ms}`;
  const source = sources.get(id) ?? new KeySource(textOf(command), command.ttl_ms);
  sources.set(id, source);
  return source;
}

/** Whatever a log says, only a command that stands in the user's config is run. */
function textOf({ config_file, digest }: KeyCommand): string {
  const found = providersIn(config_file)
    .map((provider) => provider?.api_key_command)
    .find((text) => typeof text === 'string' && sha256(text) === digest);
  if (found) return found;
  const reason = `This task's api_key_command is no longer in ${config_file}.`;
  throw new ModelFailure(reason, 'permanent', { sent: false });
}

/** The file was checked when the task began, but may be anything by now. */
function providersIn(file: string): (OwnProviderConfig | null)[] {
  try {
    const text = readFileSync(file, 'utf8').replace(/\r\n?/g, '\n');
    return Object.values(parse(text, { merge: true, logLevel: 'error' }).providers);
  } catch {
    return [];
  }
}

/** One command's key. All who need a new one at once share one run. */
class KeySource {
  #kept?: { key: Key; until: number };
  #renewal?: Promise<Key>;

  constructor(
    private readonly command: string,
    private readonly ttlMs: number,
  ) {}

  async key(now: () => number, signal: AbortSignal): Promise<Key> {
    if (this.#kept && now() < this.#kept.until) return this.#kept.key;
    signal.throwIfAborted();
    this.#renewal ??= this.#renew(now).finally(() => {
      this.#renewal = undefined;
    });
    return untilAborted(this.#renewal, signal);
  }

  discard(key: Key): void {
    if (this.#kept?.key === key) this.#kept.until = 0;
  }

  async #renew(now: () => number): Promise<Key> {
    const { expiresAt = Infinity, ...key } = await runKeyCommand(this.command).catch((error) => {
      // One that has worked before is waited for: the network may come back, or the user log in.
      const kind = this.#kept ? 'transient' : 'permanent';
      throw new ModelFailure(`api_key_command ${error.message}`, kind, { sent: false });
    });
    this.#kept = { key, until: Math.min(now() + this.ttlMs, expiresAt - EXPIRY_MARGIN_MS) };
    const fresh = [key.secret, key.id ?? [], key.session ?? []].flat();
    secrets = [...new Set([...fresh, ...secrets])].slice(0, REMEMBERED_SECRETS);
    return key;
  }
}
