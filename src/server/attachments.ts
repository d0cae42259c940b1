import { ATTACHMENT_REF, ISSUE_REF } from '../agents/briefing.ts';
import { clip } from '../protocol/text.ts';
import type { Blobs } from '../store/blobs.ts';

const ISSUE_CHARACTERS = 12_000;

export async function attach(text: string, blobs: Blobs) {
  const { digest, withinLineLimit } = await import('../memory/digest.ts');
  const log = withinLineLimit(Buffer.from(text));
  return { digest: digest(String(log), ATTACHMENT_REF).text, hash: await blobs.put(log) };
}

/** An issue is prose, so its start and its latest comments say most. */
export async function link(text: string, blobs: Blobs) {
  const gap = `\n[… read_log ref "${ISSUE_REF}" has all of it.]\n`;
  const last = text.slice(-ISSUE_CHARACTERS / 3).replace(/^.*\n?/, '');
  const shown =
    text.length > ISSUE_CHARACTERS ? clip(text, (ISSUE_CHARACTERS * 2) / 3) + gap + last : text;
  return { digest: shown.trim(), hash: await blobs.put(Buffer.from(text)) };
}
