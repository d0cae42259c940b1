import { relative } from 'node:path';
import {
  type LineHit,
  type Lines,
  MAX_FILE_BYTES,
  MAX_HITS,
  MAX_LINE_BYTES,
} from '../../memory/matches.ts';
import type { FoundFile } from '../../memory/walk.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { readFile } from '../../workspace/files.ts';
import { isWithin, unlessUnreadable } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type LineMatch, matchingFiles, matchingLines, type Pattern } from './ripgrep.ts';

/** Of paths on one command line. */
const BATCH_CHARACTERS = 100_000;
const PLACEHOLDER = /\[secret:[\da-f]{8}\]/g;
/** One character for each byte, so that ripgrep sees the same bytes both times. */
const BYTES = 'latin1';
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

/**
 * Searches files as read_file shows them. ripgrep picks the files that may match, and then searches
 * their masked text. What is found depends on that text alone, so it confirms no guess at a secret.
 * Paths are named from the working folder.
 */
export async function searchExactly(
  pattern: Pattern,
  all: readonly FoundFile[],
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Lines> {
  const nameOf = ({ real }: FoundFile) => relative(workspace.spec.directory, real);
  const files = all.filter(({ size }) => size <= MAX_FILE_BYTES);
  const large = all.filter(({ size }) => size > MAX_FILE_BYTES).map(nameOf);

  // All the files go through one process, which numbers their lines as one text.
  const starts: { path: string; first: number }[] = [];
  async function* texts() {
    let first = 1;
    for await (const file of candidates(pattern, files, signal)) {
      await shareEventLoop();
      const lines = maskedLines(file, workspace).map((line) =>
        line.length > MAX_LINE_BYTES ? '\n' : `${line}\n`,
      );
      starts.push({ path: nameOf(file), first });
      first += lines.length;
      yield Buffer.from(lines.join(''), BYTES);
    }
  }

  const hits: LineHit[] = [];
  let at = 0;
  for await (const match of matchingLines(pattern, texts(), signal)) {
    await shareEventLoop();
    const { number, bytes } = match;
    while ((starts[at + 1]?.first ?? Infinity) <= number) at++;
    const [file, span] = [starts[at], spanClearOfSecrets(match, pattern)];
    if (!file || !span) continue;
    const [before, after] = [bytes.subarray(0, span.start), bytes.subarray(span.start)];
    const line = number - file.first + 1;
    hits.push({ path: file.path, line, before: String(before), after: String(after) });
    if (hits.length === MAX_HITS) break;
  }
  return { hits, files: files.length, large };
}

async function* candidates(pattern: Pattern, files: readonly FoundFile[], signal: AbortSignal) {
  let batch: FoundFile[] = [];
  let characters = 0;
  for (const [index, file] of files.entries()) {
    batch.push(file);
    characters += file.host.length;
    if (characters < BATCH_CHARACTERS && index < files.length - 1) continue;
    const paths = batch.map(({ host }) => host);
    const matching = await matchingFiles(pattern, paths, signal);
    yield* batch.filter(({ host }) => matching.has(host));
    [batch, characters] = [[], 0];
  }
}

function maskedLines({ real, host }: FoundFile, { masker, spec }: Workspace): string[] {
  const content = unlessUnreadable(() => readFile(host))?.content;
  if (!content || content.includes(0)) return [];
  const path = isWithin(spec.root, real) ? relative(spec.root, real) : real;
  const masked = masker.maskFile(path, content).toString(BYTES);
  const lines = masked.replace(BYTE_ORDER_MARK, '').split('\n');
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

/**
 * A match that needs a placeholder would show only if another branch of the pattern had picked the
 * file, as `\[secret|sk-a` does when its guess is right. With `\b`, a neighbour is enough.
 */
function spanClearOfSecrets({ bytes, spans }: LineMatch, { literal }: Pattern) {
  const margin = literal ? 0 : 1;
  const secrets = [...bytes.toString(BYTES).matchAll(PLACEHOLDER)];
  return spans.find(
    ({ start, end }) =>
      end > start &&
      secrets.every(
        ({ index, 0: { length } }) => end + margin <= index || start - margin >= index + length,
      ),
  );
}
