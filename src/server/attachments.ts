import { ATTACHMENT_REF, ISSUE_REF } from '../agents/briefing.ts';
import { abridge } from '../protocol/text.ts';
import type { Blobs } from '../store/blobs.ts';

const ISSUE_CHARACTERS = 12_000;

export async function attach(text: string, blobs: Blobs) {
  const { withinLineLimit } = await import('../memory/digest.ts');
  const { digestAside } = await import('../memory/digests/aside.ts');
  const log = withinLineLimit(Buffer.from(text));
  const digest = await digestAside(String(log), ATTACHMENT_REF);
  return { digest: digest.text, hash: await blobs.put(log) };
}

/** An issue is prose, so its start and its latest comments say most. */
export async function link(text: string, blobs: Blobs) {
  const gap = `\n[… read_log ref "${ISSUE_REF}" has all of it.]\n`;
  const shown = abridge(text, ISSUE_CHARACTERS, gap);
  return { digest: shown.trim(), hash: await blobs.put(Buffer.from(text)) };
}
