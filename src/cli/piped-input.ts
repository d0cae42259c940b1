import { fstatSync } from 'node:fs';
import { AgencyError } from '../protocol/errors.ts';
import { LIMITS, MIB } from '../protocol/limits.ts';
import { looksBinary } from '../protocol/text.ts';
import { say } from './terminal.ts';

const PATIENCE_MS = 1000;

/** What was piped or redirected to the command, if anything. */
export async function readPipedInput(): Promise<string | undefined> {
  const source = fstatSync(0);
  if (source.isCharacterDevice()) return undefined;

  const { stdin } = process;
  const chunks: Buffer[] = [];
  let bytes = 0;
  const timer = setTimeout(() => {
    // A shell's pipe may be slow. A socket is what a program leaves open when it has nothing to send.
    if (!source.isSocket()) say('Reading piped input until it ends…', 'quiet', process.stderr);
    else if (bytes === 0) stdin.destroy();
  }, PATIENCE_MS);

  await new Promise((resolve, reject) => {
    stdin.on('end', resolve).on('close', resolve).on('error', reject);
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= LIMITS.attachmentBytes) return;
      const limit = `Piped input is limited to ${LIMITS.attachmentBytes / MIB} MiB.`;
      stdin.destroy(
        new AgencyError('too_large', `${limit} Put it in a file in the project, and name that.`),
      );
    });
  }).finally(() => clearTimeout(timer));

  const input = Buffer.concat(chunks);
  if (looksBinary(input)) throw new AgencyError('invalid', 'Piped input must be UTF-8 text.');
  return new TextDecoder().decode(input) || undefined;
}
