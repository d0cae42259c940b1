import { clip, grouped, plural } from '../protocol/text.ts';

const BUDGET_CHARACTERS = 40_000;

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours begin with an escape
const COLOUR = /\x1b\[[\d;]*m/g;
const FILE_START = /^diff (?:--git|--cc|--combined) /;
const FILE_HEADER =
  /^(?:--- |\+\+\+ |index |(?:old|new|deleted file|new file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) |Binary files |\\ )/;
const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@|^@@@ /;
const COMMIT = /^commit [\da-f]{7,64}\b|^From [\da-f]{40,64} Mon /;
const COMMIT_MESSAGE = /^(?: {4}|(?:Author|Commit|Merge|Date|Notes)\w*:|$)/;
/** What `git status --short`, `git diff --stat` and `diff -r` print about files. */
const LISTING = /^[ MADRU?]{2} \S+$|^ \S[^|]*\| +(?:\d|Bin)|^diff -|^Only in |^Index: /;
const GENERATED =
  /(?:^|\/)(?:[^/]*[.-]lock(?:\.json|\.yaml|b|file)?|go\.sum|npm-shrinkwrap\.json)$|\.(?:min\.\w+|map|snap|svg|pb\.go)$|_pb2\.py$|(?:^|[/._])generated[/._]|(?:^|\/)(?:dist|vendor|node_modules)\//;

interface FileDiff {
  path: string;
  /** Its lines are those from `start` up to, but without, `end`. */
  start: number;
  end: number;
  added: number;
  removed: number;
}

export interface Diff {
  lines: string[];
  files: FileDiff[];
  /** The lines that no diff would have. They tell whether this is a log that holds one. */
  foreign: string[];
}

/** Finds the files of a unified diff. It may be cut short, and masking may have joined lines. */
export function parseDiff(raw: string): Diff | undefined {
  if (!raw.includes('@@ -') && !raw.includes('diff --')) return undefined;
  const lines = raw.replace(COLOUR, '').split('\n');
  if (lines.at(-1) === '') lines.pop();

  const files: FileDiff[] = [];
  const foreign: string[] = [];
  let place: 'outside' | 'commit' | 'mail' | 'header' | 'hunks' = 'outside';
  // How many lines of each side the hunk under way has yet to show.
  let [before, after] = [0, 0];
  for (const [index, whole] of lines.entries()) {
    const line = whole.replace(/\r$/, '');
    const inHunk = (before > 0 || after > 0) && /^[ +-]|^$/.test(line);
    const isPair = line.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ');
    if (FILE_START.test(line) || (isPair && !inHunk && place !== 'header')) {
      files.push({ path: pathIn(line), start: index, end: index, added: 0, removed: 0 });
      [place, before, after] = ['header', 0, 0];
    } else if (COMMIT.test(line)) {
      [place, before, after] = [line.startsWith('From') ? 'mail' : 'commit', 0, 0];
    }

    const file = place === 'header' || place === 'hunks' ? files.at(-1) : undefined;
    const hunk = HUNK.exec(line);
    if (file && inHunk) {
      if (line[0] === '+') file.added++;
      else before--;
      if (line[0] === '-') file.removed++;
      else after--;
    } else if (file && hunk) {
      const unknown = hunk[0] === '@@@ ' ? Infinity : 1;
      [place, before, after] = ['hunks', Number(hunk[1] ?? unknown), Number(hunk[2] ?? unknown)];
    } else if (file && (file.start === index || FILE_HEADER.test(line))) {
      if (/^(?:\+\+\+ (?!\/dev\/null)|(?:rename|copy) to )/.test(line)) file.path = pathIn(line);
    } else {
      const isMessage = place === 'mail' || (place === 'commit' && COMMIT_MESSAGE.test(line));
      if (!isMessage && !LISTING.test(line)) foreign.push(line);
      continue;
    }
    file.end = index + 1;
  }
  return files.length > 0 ? { lines, files, foreign } : undefined;
}

/** A diff is data: no line of it matters less than another, so files are shown whole or not at all. */
export function digestDiff({ lines, files }: Diff, ref?: string) {
  const whole = lines.join('\n');
  if (whole.length <= BUDGET_CHARACTERS) return { text: whole, partial: false };

  const preamble = clip(lines.slice(0, files[0]?.start).join('\n'), 2000);
  let room = BUDGET_CHARACTERS - preamble.length;
  const fits = (text: string) => {
    if (text.length >= room) return false;
    room -= text.length + 1;
    return true;
  };
  const textOf = ({ start, end }: FileDiff) => lines.slice(start, end).join('\n');
  const entryOf = ({ path, added, removed, start, end }: FileDiff) =>
    `${clip(path, 300)} +${added} -${removed} lines ${start + 1}-${end}`;
  const byWorth = files.toSorted((a, b) => Number(isGenerated(a)) - Number(isGenerated(b)));
  const listed = byWorth.filter((file) => fits(`${entryOf(file)} (not shown)`));
  const shown = new Set(listed.filter((file) => fits(textOf(file))));

  const unlisted = files.length - listed.length;
  const way = ` read_log ref "${ref}" has all ${lines.length} lines; give it a file's lines as line_range.`;
  const text = [
    preamble,
    `[A diff of ${plural(files.length, 'file')}, too long to show whole:]`,
    ...listed.map((file) => entryOf(file) + (shown.has(file) ? '' : ' (not shown)')),
    unlisted > 0 && `and ${grouped(unlisted)} more: the pattern "^\\+\\+\\+ " finds them`,
    ...[...shown].map(textOf),
    `[Not shown: ${plural(files.length - shown.size, 'file')}.${ref ? way : ''}]`,
  ];
  return { text: text.filter(Boolean).join('\n'), partial: true };
}

function isGenerated({ path }: FileDiff): boolean {
  return GENERATED.test(path.slice(-300));
}

function pathIn(header: string): string {
  const names = header.replace(/^(?:diff --\w+|---|\+\+\+|\w+ to) /, '');
  // Git gives the name twice, and it may hold spaces. Other programs put a time after a tab.
  const twice = header.startsWith('diff --git');
  const [name = ''] = (twice ? names.slice((names.length + 1) / 2) : names).split('\t');
  return / to /.test(header.slice(0, 10)) ? name : name.replace(/^("?)[abciw]\//, '$1');
}
