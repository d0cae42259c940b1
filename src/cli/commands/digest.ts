import { createReadStream } from 'node:fs';
import type { LogDigest } from '../../protocol/digests.ts';
import { AgencyError, codeOf } from '../../protocol/errors.ts';
import { MIB } from '../../protocol/limits.ts';
import { looksBinary } from '../../protocol/text.ts';
import { type Context, report } from '../context.ts';

/** Node makes no string much longer. */
const MAX_BYTES = 500 * MIB;
const EXAMPLES = `
Examples:
  npm test 2>&1 | agency digest
  agency digest build.log --json`;

/** Digests a log in this process, so that no server need start or receive it. */
export type DigestLog = (log: Buffer) => Promise<LogDigest>;

export function addDigestCommand(context: Context, digestLog: DigestLog): void {
  context.program
    .command('digest')
    .description("cut a test run's or a build's log down to its verdict and failures")
    .argument('[file]', 'left out or "-", it is read from standard input', '-')
    .addHelpText('after', EXAMPLES)
    .action(async (file: string) => {
      report(context, await digestLog(await readLog(file)), ({ text }) => text || '(empty)');
    });
}

async function readLog(file: string): Promise<Buffer> {
  if (file === '-' && process.stdin.isTTY)
    throw new AgencyError('invalid', `Name a log, or pipe one in.${EXAMPLES}`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    const input = file === '-' ? process.stdin : createReadStream(file, { highWaterMark: MIB });
    for await (const chunk of input) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_BYTES) break;
    }
  } catch (error) {
    throw new AgencyError('invalid', `${file} cannot be read (${codeOf(error)}).`);
  }
  if (bytes > MAX_BYTES)
    throw new AgencyError('too_large', `A log is limited to ${MAX_BYTES / MIB} MiB. Split it.`);
  const log = Buffer.concat(chunks);
  if (looksBinary(log)) throw new AgencyError('invalid', 'A log must be UTF-8 text.');
  return log;
}
