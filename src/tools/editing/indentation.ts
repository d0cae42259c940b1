const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? '';

/**
 * The model sent `old` for lines that are really `found`. This gives `next` the file's indentation
 * in the same way, or returns nothing if that way is unclear: in Python a guess changes the code.
 */
export function reindent(old: string[], found: string[], next: string[]): string[] | undefined {
  const indents = new Map<string, string>();
  for (const [index, line] of old.entries()) {
    if (indentOf(line) === line) continue;
    const actual = indentOf(found[index] ?? '');
    if ((indents.get(indentOf(line)) ?? actual) !== actual) return undefined;
    indents.set(indentOf(line), actual);
  }
  if (new Set(indents.values()).size < indents.size) return undefined;
  const convert = converter([...indents]);

  const fitted: string[] = [];
  let unchangedFrom = 0;
  for (const line of next) {
    const same = line === '' ? -1 : old.indexOf(line, unchangedFrom);
    const indent = indents.get(indentOf(line)) ?? convert?.(indentOf(line));
    if (same >= 0) {
      fitted.push(found[same] ?? line);
      unchangedFrom = same + 1;
    } else if (indentOf(line) === line) fitted.push(line);
    else if (indent === undefined) return undefined;
    else fitted.push(indent + line.slice(indentOf(line).length));
  }
  return fitted;
}

type Converter = (indent: string) => string | undefined;

/** A rule for depths that the old lines do not show, if one explains all that they do show. */
function converter(pairs: [sent: string, actual: string][]): Converter | undefined {
  const rule = ruleFrom(...(pairs.find(([sent]) => sent !== '') ?? pairs[0] ?? ['', '']));
  return pairs.every(([sent, actual]) => rule(sent) === actual) ? rule : undefined;
}

function ruleFrom(sent: string, actual: string): Converter {
  const spaces = (count: number) => ' '.repeat(Math.max(1, count));
  if (/^ +$/.test(sent) && /^\t+$/.test(actual)) {
    return (indent) => indent.replaceAll(spaces(sent.length / actual.length), '\t');
  }
  if (/^\t+$/.test(sent) && /^ +$/.test(actual)) {
    return (indent) => indent.replaceAll('\t', spaces(actual.length / sent.length));
  }
  if (actual.endsWith(sent)) {
    const missing = actual.slice(0, actual.length - sent.length);
    return (indent) => (/\t | \t/.test(missing + indent) ? undefined : missing + indent);
  }
  const extra = sent.slice(0, sent.length - actual.length);
  return (indent) => (indent.startsWith(extra) ? indent.slice(extra.length) : undefined);
}
