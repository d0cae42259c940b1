import type { Detail } from './format.ts';
import { indentOf } from './unread.ts';

const PYTHON_FRAME = /^\s*File "([^"]+)", line (\d+)/;
/** Of JavaScript, Java and Rust; of Vitest; of Go; of Ruby. */
const FRAME = /^\s+at (?:.*[):\d]|.*\) \{|\S+)$|^\s*❯ .*:\d+$|^\t\S+\.(?:go|s):\d+|^\s+# \S+:\d+/;
const PLACE = /(?:^|[\s(])(?:file:\/\/)?(?:\.\/)?((?:[A-Z]:)?[^\s():]+\.\w+:\d+)/;
const PATH_WITH_SPACES = /\((?:file:\/\/)?(\/[^():]+\.\w+:\d+)/;
/** The code of runners, runtimes and libraries. */
const FOREIGN =
  /node_modules[/\\]|[\s(]node:|[\s(]internal\/|(?:site|dist)-packages[/\\]|[/\\]lib(?:64)?[/\\]python\d|<frozen |\/bin\/py\.?test"|\/rustc\/|\.cargo\/registry|\/go[\d.]*\/(?:\w+\/)?src\/(?:testing|runtime|reflect|time|sync|internal|net|os)\/|\/pkg\/mod\/|_testmain\.go|\/gems\/|\bat (?:\S+\/)?(?:javax?|jdk|sun|kotlin|scala|junit|org\.(?:junit|testng|assertj|hamcrest|mockito|opentest4j|gradle|springframework|apache\.maven))\./;
/** Source with numbers in its margin, and what points into it. */
const LISTING = /^\s*(?:> *)?\d* ?[|│](?: |$)|^\s*[\^~]+$|^\s+\.\.\. \d+ more$/;

export function isFrame(line: string): boolean {
  return FRAME.test(line);
}

export function isForeignFrame(line: string): boolean {
  const frame = line.replace(/^# /, '');
  return (isFrame(frame) || /^\s*File .*, line \d+ in /.test(frame)) && FOREIGN.test(frame);
}

/** The file and line that a frame names, if they are the project's. */
export function ownPlaceIn(line: string): string | undefined {
  if (FOREIGN.test(line)) return undefined;
  const python = PYTHON_FRAME.exec(line);
  if (python) return `${python[1]}:${python[2]}`;
  return (PATH_WITH_SPACES.exec(line) ?? PLACE.exec(line))?.[1];
}

export function ownPlacesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => ownPlaceIn(line) ?? []);
}

/** Of a message and a stack whose innermost frame comes first. */
export function stackDetail(body: readonly string[]): Detail {
  return {
    message: tidied(body.filter((line) => !isFrame(line) && !LISTING.test(line))),
    places: ownPlacesIn(body.filter(isFrame)),
  };
}

/** Of Python's tracebacks, where each frame has its source below it, and the innermost is last. */
export function tracebackDetail(body: readonly string[]): Detail {
  const detail: Detail = { message: [], places: [] };
  let frameIndent = Infinity;
  for (const [index, line] of body.entries()) {
    if (PYTHON_FRAME.test(line)) {
      frameIndent = indentOf(line);
      const [place, next = ''] = [ownPlaceIn(line), body[index + 1]];
      if (!place) continue;
      detail.places.push(place);
      detail.source = indentOf(next) > frameIndent ? next.trim() : undefined;
    } else if (indentOf(line) <= frameIndent) {
      frameIndent = Infinity;
      if (!/^(?:Traceback \(|During handling of |The above exception |[-=_]{20,}$)/.test(line))
        detail.message.push(line);
    }
  }
  return { ...detail, message: tidied(detail.message), places: detail.places.reverse() };
}

/** Without blank lines, and without the first line's indentation where they have it. */
export function tidied(lines: readonly string[]): string[] {
  const filled = lines.filter((line) => line.trim());
  const margin = indentOf(filled[0] ?? '');
  return filled.map((line) => (indentOf(line) < margin ? line : line.slice(margin)));
}
