import { alternatives } from '../../protocol/patterns.ts';
import { type Span, spanOf } from './detection.ts';
import { isSample, looksChosen, looksEncoded, looksRandom } from './values.ts';

const KEYWORD =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth)(?:[-_]?(?:base|prod|data|\d))?/;
const COLOUR = /(?:[\0- ]\[[\d;]{0,12}[mK]){0,2}/.source;
/** What may close a name: its quote, or the brackets or type of a declaration. */
const NAME_END = /(?:\\?["'`]\]?|\[\d{0,4}\])?(?:: ?&?str(?:ing)?)?/;
const OPERATOR = /[ \t]{0,40}(?:[:?]=|=>|[=:>])[ \t]{0,40}/;
/** These join much else too, so they take a value that is a secret beyond doubt. */
const LOOSE_JOIN = alternatives([
  /[ \t]?[=:](?: [>|]-?)?\r?\n[ \t]{1,40}/, // the value on the next line
  /[,\s]{1,40}"?value"?[:=] ?/, // a list of names and values
  /\)? (?:\|\||\?\?|or) /, // a default
  /, ?|\(|[ \t]{1,40}(?![ \t]|[:?]?=|[:>])/, // an argument
]);
const ASSIGNMENT = new RegExp(
  `(${KEYWORD.source})${COLOUR}${NAME_END.source}(?:${LOOSE_JOIN}|(${OPERATOR.source}))${COLOUR}`,
  'gi',
);
const QUOTED = /[br]?\\?(["'`])((?:(?!\\?\1)[^\r\n]){1,4096})\\?\1/;
/** In XML, a URL's query or a connection string, something follows without a space. */
const BARE = /((?:(?!<\/|[&;][\w-]{1,40}=|\\n|[,;)}]{1,3}(?![!#-&(-~]))[^\0- "'`]){1,4096})/;
const VALUE = new RegExp(`${QUOTED.source}|${BARE.source}`, 'dy');

const PASSWORD_NAME = /passw|passphrase|(?:^|_)pass$|._pwd|secret/i;
const KEY_NAME =
  /(?:api|access|private|signing|encryption|auth|license|master|app|account|client)[-_]?(?:key|token)/i;
/** Lexers have tokens and maps have keys, so under these names only a random value counts. */
const VAGUE_NAME = /[Tt]oken|TOKEN|(?<!PUBLIC|CACHE|GPG)_KEY|(?:^|_)auth$/;
const EXPRESSION = /[([{]|\w<\w|^\d+:|:$|[,;)]|^[-+*&!@$=<>/\\]|^[\w$]+(?:[?!]?\.|::|->)[a-z_]/i;
const REREAD = 100;
const IDENTIFIER = /[a-z\d][A-Z]|_|^[a-z]+\d$/;

/** Secret-named settings in any text: source, config, or a log. */
export function* byName(text: string): Generator<Span> {
  // How far values have been read, so that no text is read over and over.
  const read = { operator: 0, loose: 0 };
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [, keyword = '', operator] = match;
    const join = operator ? 'operator' : 'loose';
    const { end } = spanOf(match);
    if (end < read[join]) continue;
    const name = nameEndingAt(text, match.index + keyword.length);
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
    // A short value may itself be a setting, as in `token: DB_PASSWORD=…`.
    if (!quoted && value.length > REREAD) read[join] = start + value.length;
    const plausible = operator || isUnmistakable(value, quoted);
    if (plausible && isSecret(value, { telling, quoted, variable }))
      yield { start, end: start + value.length };
  }
}

function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (start > end - 60 && /[\w-]/.test(text[start - 1] ?? '')) start--;
  return text.slice(start, end).replace(/^-+/, '');
}

function isUnmistakable(value: string, quoted: boolean): boolean {
  if (/^[\w+/=-]+$/.test(value)) return looksRandom(value) && /\d/.test(value);
  return quoted && /\d/.test(value) && /\w[!@#$%^&*]/.test(value);
}

function isSecret(value: string, is: Record<'telling' | 'quoted' | 'variable', boolean>): boolean {
  if (value.length < 6 || value.includes(' ') || isSample(value)) return false;
  if (is.variable && is.telling) return !/^[A-Z_]+$|^[\w.]+[([]|^[a-z_]+\.[A-Za-z_.]+$/.test(value);
  if (!is.quoted && EXPRESSION.test(value)) return looksEncoded(value);
  if (looksRandom(value)) return is.telling || /^[\w.~+/=:-]{16,}$/.test(value);
  return is.telling && looksChosen(value) && (is.quoted || !IDENTIFIER.test(value));
}
