import type { AuditEntry } from './audit.ts';

export type Head = Pick<AuditEntry, 'seq' | 'hash'>;

export const EMPTY_HEAD: Head = { seq: 0, hash: '' };

/** The chain holds a digest of each entry, with its keys in order, rather than the entry itself. */
export function chainHash(previous: Head, content: Omit<AuditEntry, 'hash'>): string {
  // Loaded on use: every command of the terminal would pay for it.
  const { hash } = process.getBuiltinModule('node:crypto');
  const digest = hash('sha256', JSON.stringify(content, Object.keys(content).sort()));
  return hash('sha256', previous.hash + digest);
}

export function formatHead({ seq, hash }: Head): string {
  return `${seq}:${hash}`;
}

export type ChainVerdict = { intact: boolean; entries: number; head: string; fault?: string };

/** A chain that was cut short or wholly rewritten shows only against `known`, an earlier head. */
export async function verifyChain(
  entries: AsyncIterable<AuditEntry>,
  known?: string,
): Promise<ChainVerdict> {
  let head = EMPTY_HEAD;
  let met = known === undefined || known === formatHead(head);
  const verdict = (fault?: string) => {
    return { intact: !fault, entries: head.seq, head: formatHead(head), fault };
  };
  for await (const { hash, ...content } of entries) {
    if (content.seq !== head.seq + 1) return verdict(`Entry ${head.seq + 1} is missing.`);
    if (hash !== chainHash(head, content)) return verdict(`Entry ${content.seq} was altered.`);
    head = { seq: content.seq, hash };
    met ||= known === formatHead(head);
  }
  return verdict(met ? undefined : `It never had the head ${known}: it was cut or rewritten.`);
}
