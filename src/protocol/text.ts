/** Shortens text to `limit` characters, and shows that it did. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // Half a surrogate pair is not valid text, and providers refuse it.
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Shortens text to about `limit` characters, by putting `gap` in place of its middle. */
export function abridge(text: string, limit: number, gap = ' […] '): string {
  if (text.length <= limit) return text;
  const end = text.slice(-Math.ceil(limit / 4)).replace(/^[\udc00-\udfff]/, '');
  return clip(text, Math.floor(limit * 0.75)).slice(0, -1) + gap + end;
}

export function headline(text: string, limit: number): string {
  return clip(
    text
      .slice(0, limit * 10)
      .replace(/\s+/g, ' ')
      .trim(),
    limit,
  );
}

/** `toLocaleString` would load locale data, which takes longer than a short command does. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few of what may be thousands. */
export function listed(items: readonly string[], separator = ', ', limit = 20): string {
  const more = items.length > limit ? [`and ${grouped(items.length - limit)} more`] : [];
  return [...items.slice(0, limit), ...more].join(separator);
}

/** Sets data apart from instructions. The text cannot close the tag. */
export function tagged(tag: string, text: string, attributes = ''): string {
  return `<${tag}${attributes}>\n${text.replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
}

export function untilTrusted(settings: readonly string[]): string {
  return `Until you run \`agency trust\`, commands cannot: ${settings.join('; ')}`;
}

/** A path for a list that has one on each line. */
export function onOneLine(path: string): string {
  return /[\r\n]/.test(path) ? JSON.stringify(path) : path;
}

export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** As git judges it. UTF-16 counts as binary too. */
export function looksBinary(content: Uint8Array): boolean {
  return content.subarray(0, 8000).includes(0);
}
