import { type Span, spanOf } from './detection.ts';
import { isStandIn, looksChosen, looksEncoded, looksRandom } from './values.ts';

const KEYWORD = /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth)(?:_?(?:base|prod|\d))?/;
const OPERATOR = /(?:\\?["'`]\]?)?(?:: ?&?str(?:ing)?)?[ \t]{0,40}(?::=|=>|[=:>])[ \t]{0,40}/;
const ASSIGNMENT = new RegExp(`${KEYWORD.source}(${OPERATOR.source})`, 'gi');
const QUOTED = /[br]?\\?(["'`])((?:(?!\\?\1)[^\r\n]){1,4096})\\?\1/;
/** In XML, a URL's query or a connection string, something follows without a space. */
const BARE = /((?:(?!<\/|[&;][\w-]{1,40}=|\\n|[,;)}]{1,3}(?![!-~]))[^\0- "'`]){1,4096})/;
const VALUE = new RegExp(`${QUOTED.source}|${BARE.source}`, 'dy');

const PASSWORD_NAME = /passw|passphrase|(?:^|_)pass$|._pwd|secret/i;
const KEY_NAME =
  /(?:api|access|private|signing|encryption|auth|license|master|app|account)[-_]?(?:key|token)/i;
/** Lexers have tokens and maps have keys, so under these names only a random value counts. */
const VAGUE_NAME = /[Tt]oken|TOKEN|(?<!PUBLIC|CACHE|GPG)_KEY|(?:^|_)auth$/;
const EXPRESSION = /[([{]|:$|[,;)]|^[-+*&!@$=<>/\\]|^[\w$]+(?:[?!]?\.|::|->)[a-z_]/i;
const IDENTIFIER = /[a-z\d][A-Z]|_|^[a-z]+\d$/;

/** Secret-named settings in any text: source, config, or a log. */
export function* byName(text: string): Generator<Span> {
  let judged = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    if (match.index < judged) continue;
    const operator = match[1] ?? '';
    const { end } = spanOf(match);
    const name = nameEndingAt(text, end - operator.length);
    // As in the name of an AWS resource.
    if (match[0] === 'secret:' && text[match.index - 1] === ':') continue;
    const telling = PASSWORD_NAME.test(name) || KEY_NAME.test(name);
    if (!telling && !VAGUE_NAME.test(name)) continue;

    VALUE.lastIndex = end;
    const found = VALUE.exec(text);
    if (!found) continue;
    const quoted = found[2] !== undefined;
    const variable = operator === '=' && name === name.toUpperCase();
    const value = found[2] ?? found[3] ?? '';
    const { start } = spanOf(found, quoted ? 2 : 3);
    if (!quoted) judged = start + value.length;
    if (isSecret(value, { telling, quoted, variable })) yield { start, end: start + value.length };
  }
}

function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (start > end - 60 && /[\w-]/.test(text[start - 1] ?? '')) start--;
  return text.slice(start, end).replace(/^-+/, '');
}

function isSecret(value: string, is: Record<'telling' | 'quoted' | 'variable', boolean>): boolean {
  if (value.length < 6 || value.includes(' ') || isStandIn(value)) return false;
  if (is.variable && is.telling) return !/^[A-Z_]+$|^[\w.]+[([]|^[a-z_]+\.[A-Za-z_.]+$/.test(value);
  if (!is.quoted && EXPRESSION.test(value)) return looksEncoded(value);
  if (looksRandom(value)) return is.telling || /^[\w.~+/=:-]{16,}$/.test(value);
  return is.telling && looksChosen(value) && (is.quoted || !IDENTIFIER.test(value));
}

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?:rc|[.-][^/]*)?|[^/]*\.env|\.(?:npmrc|pypirc|dev\.vars)|credentials|secrets?\.(?:ya?ml|toml|ini|properties))$/;
const SAMPLE_FILE = /\b(?:example|sample|template|dist|defaults?|[cm]?[jt]s)(?:\.env)?$/;
const SETTING =
  /^(?:\xef\xbb\xbf)?[ \t#]*(?:export )?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\\r\n])+)"|'([^'\r\n]+)'|([^\0- "'](?:[^\0- ]| (?![ #\r\n]|$))*))/dgm;
const SECRET_WORD = /secret|passw|token|credential|(?:^|_)(?:pass|pwd?|key|salt|pin|auth)(?:_|$)/i;
const ABOUT_A_SECRET = /_(?:ur[il]|path|file|dir|name|id|ttl|type|header|length|expir\w*)$/i;

/** A file whose purpose is to hold secrets, such as `.env`. */
export function holdsSecrets(path: string): boolean {
  return SECRET_FILE.test(path) && !SAMPLE_FILE.test(path);
}

/** In such a file nothing is code: a telling name is enough, and so is a random value. */
export function* bySetting(text: string): Generator<Span> {
  for (const match of text.matchAll(SETTING)) {
    const group = match.findLastIndex((part) => part !== undefined);
    const [name = '', value = ''] = [match[1], match[group]];
    if (isStandIn(value) || /^(?:true|false|null|none|.{1,3})$/i.test(value)) continue;
    const named = SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
    if (named || (looksRandom(value) && /^[\w+/=-]{20,}$/.test(value))) yield spanOf(match, group);
  }
}
