import type { Finding, Format } from '../format.ts';
import { stackDetail, tidied } from '../frames.ts';
import { atOutdent, type Ends } from '../unread.ts';
import { CARGO_PROGRESS } from './cargo.ts';

function complaint(at: number, place: string, message: string[], isWarning: boolean): Finding {
  const name = place.replace(/(?::\d+){1,2}$/, '');
  const severity = isWarning ? 'warning' : 'error';
  return { name, at, message, places: [place], severity, identity: `${name} ${message[0]}` };
}

export const tsc: Format = {
  kind: 'tsc',
  sign: /^\S.*?(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: /,
  routine: /^Found \d+ errors?\b|^Errors +Files$|^ +\d+ {2}\S+:\d+$/,
  read(log) {
    const head = /^(\S.*?)(?:\((\d+),(\d+)\):|:(\d+):(\d+) -) error (TS\d+: .+)$/;
    // With `--pretty`, the source follows, and is underlined.
    const ends: Ends = (line, [first], index) =>
      first.includes(' - error TS')
        ? /^\S/.test(line) && !/^ +~/.test(log.line(index + 1))
        : !line.startsWith(' ');
    return log.takeBlocks(head, ends).map(({ head: [, file, ...rest], at, body }) => {
      const [line, column, text = ''] = rest.filter(Boolean);
      const more = body.slice(0, body.includes('') ? body.indexOf('') : undefined);
      return complaint(at, `${file}:${line}:${column}`, [text, ...more], false);
    });
  },
};

export const eslint: Format = {
  kind: 'eslint',
  sign: /^✖ \d+ problems? \(/,
  routine: /^✖ \d+ problems? \(|potentially fixable with the `--fix` option/,
  read(log) {
    let [file, last] = ['', -2];
    return log.takeLines(/^ +(\d+:\d+) +(error|warning|✖|⚠) +(.+)$/).map(({ head, at }) => {
      const [, position, severity = '', text = ''] = head;
      if (at > last + 1 && /^\S/.test(log.line(at - 1))) [file = ''] = log.take(at - 1);
      last = at;
      const message = [text.replace(/ {2,}/g, '  ')];
      return complaint(at, `${file}:${position}`, message, /warning|⚠/.test(severity));
    });
  },
};

export const biome: Format = {
  kind: 'biome',
  sign: /^\S.* ━{10,}$/,
  routine: /^Checked \d+ files? in |^Found \d+ (?:error|warning|info)/,
  read: (log) =>
    log
      .takeBlocks(/^(?=\S)(?:(\S+) )?(\S+)(?: +FIXABLE)? +━{3,}$/, atOutdent)
      .flatMap(({ head, at, body }) => {
        const [, place, rule] = head;
        const [first = '', ...rest] = tidied(body);
        if (!place)
          return /Some \w+ were emitted/.test(first)
            ? []
            : complaint(at, rule ?? '', [first, ...rest], false);
        return complaint(at, place, [`${first.slice(2)} ${rule}`], !/^[×✖]/.test(first));
      }),
};

/** Rust's compiler, Clippy and Ruff: a message, and below it an arrow to the place. */
export const annotated: Format = {
  kind: 'diagnostics',
  sign: /^ *--> \S.*:\d+:\d+$/,
  routine: new RegExp(
    `${CARGO_PROGRESS.source}|^warning: .* generated \\d+ warning|^error: (?:could not compile|aborting due to) |^(?:For more information about|Some errors have detailed) |^Found \\d+ errors?\\.|^\\[\\*\\] \\d+ fixable`,
  ),
  read(log) {
    const findings: Finding[] = [];
    for (let at = 0; at < log.lines.length; at++) {
      const place = /^ *--> (\S.*:\d+:\d+)$/.exec(log.line(at + 1))?.[1];
      if (!place || !/^\S/.test(log.line(at))) continue;
      let end = at + 2;
      while (log.line(end) !== '') end++;
      const [title = '', , ...body] = log.take(at, end);
      const isWarning = /^(?:warning|note|help)\b/.test(title);
      const labels = body.flatMap((line) => LABEL.exec(line)?.slice(1).find(Boolean) ?? []);
      const message = [
        title.replace(/^(?:error|warning)(?:: |\[(\w+)\](?=:))/, '$1'),
        ...labels.map((text) => `  ${text}`),
      ];
      findings.push(complaint(at, place, message, isWarning));
      at = end;
    }
    return findings;
  },
};

/** What is written under the source, and advice other than on the linter itself. */
const LABEL =
  /^ +\|[ |_^-]* ([^\s|_^~+-].*)$|^ *(?:= )?((?:help|note): (?!.*(?:`#\[|`-D |https:)).*)$/;

/** The form of GCC, Clang, Go, javac, mypy, Flake8, C# and many others: the place, then the message. */
export const located: Format = {
  kind: 'diagnostics',
  sign: /^(?:\[ERROR\] )?\S+\.\w+(?::\d+(?::\d+)?:|\(\d+,\d+\):) (?:(?:fatal )?error|warning|[A-Z]{1,4}\d{3,4})[: ]|^\S+\.go:\d+:\d+: |^\[ERROR\] \S+:\[\d+,\d+\] /,
  routine:
    /^\S+: (?:In|At) [\w ]+.*:$|^In file included from |^ +from \S+:\d+[:,]$|^Found \d+ errors? in \d|^\d+ (?:error|warning)s?(?: .*generated\.)?$|^# [\w./-]+(?: \[\S+\])?$/,
  read(log) {
    const head =
      /^(?:\[ERROR\] )?(\S+\.\w+)(?::(\d+:\d+):?|:(\d+):(?= (?:(?:fatal )?error|warning|note):)|\((\d+,\d+)\):|:\[(\d+,\d+)\]) (.+)$/;
    const ends = (line: string) => !/^(?:\[ERROR\] )?\s|^\s*\^/.test(line);
    const findings: Finding[] = [];
    const seen = new Set<string>();
    for (const { head: match, at, body } of log.takeBlocks(head, ends)) {
      const [line, file, position, text = ''] = match.filter(Boolean);
      // Maven repeats its compiler's errors.
      if (line?.startsWith('[ERROR]') && seen.has(line)) continue;
      seen.add(line ?? '');
      const place = `${file}:${position?.replace(',', ':')}`;
      const more = stackDetail(body.map((each) => each.replace('[ERROR]', ''))).message;
      const message = [
        text.replace(/^(?:error|warning): /, ''),
        ...more.map((each) => `  ${each}`),
      ];
      const last = findings.at(-1);
      if (text.startsWith('note:')) last?.message.push(`  ${place} ${text}`);
      else findings.push(complaint(at, place, message, text.startsWith('warning')));
    }
    return findings;
  },
};
