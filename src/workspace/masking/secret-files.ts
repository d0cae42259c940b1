import { type Span, spanOf } from './detection.ts';
import { isStandIn, looksRandom } from './values.ts';

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?:rc|[.-][^/]*)?|[^/]*\.(?:env|tfvars)|\.(?:npmrc|pypirc|dev\.vars)|credentials|(?:gradle|local|key(?:store)?)\.properties|secrets?\.(?:ya?ml|toml|ini|properties))$/;
/** Files that have a format of their own. The group is the secret. */
const FORMATS: [path: RegExp, secret: RegExp][] = [
  [/(?:^|\/)[._]netrc$/, /\bpassword[ \t]+([^\0- ]+)/dg],
  [/(?:^|\/)\.pgpass$/, /^(?:[^:\n]*:){4}([^\r\n]+)/dgm],
  [/\.(?:key|token|secret)$/, /^([\w+/=.-]{16,})\s*$/dg],
];
const SAMPLE_FILE = /\b(?:example|sample|template|dist|defaults?|[cm]?[jt]s)(?:\.env)?$/;
const SETTING =
  /^(?:\xef\xbb\xbf)?[ \t#]*(?:export )?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\\r\n])+)"|'([^'\r\n]+)'|([^\0- "'](?:[^\0- ]| (?![ #\r\n]|$))*))/dgm;
const SECRET_WORD =
  /secret|passw|token|credential|(?:^|[_.])(?:pass|pwd?|key|salt|pin|auth)(?:_|$)/i;
const ABOUT_A_SECRET =
  /[_.](?:ur[il]|path|file|dir|name|id|ttl|type|header|length|expir\w*|provider|mode|method|algorithm|prefix|host|domain|user(?:name)?)$/i;

/** A file whose purpose is to hold secrets, such as `.env`. */
export function holdsSecrets(path: string): boolean {
  const named = SECRET_FILE.test(path) || FORMATS.some(([name]) => name.test(path));
  return named && !SAMPLE_FILE.test(path);
}

/** In such a file nothing is code: a telling name is enough, and so is a random value. */
export function* bySetting(text: string, path: string): Generator<Span> {
  if (!holdsSecrets(path)) return;
  const format = FORMATS.find(([name]) => name.test(path))?.[1];
  if (format) return yield* [...text.matchAll(format)].map((match) => spanOf(match, 1));

  for (const match of text.matchAll(SETTING)) {
    const group = match.findLastIndex((part) => part !== undefined);
    const [name = '', value = ''] = [match[1], match[group]];
    if (isStandIn(value) || /^(?:true|false|null|none|.{1,3})$/i.test(value)) continue;
    const named = SECRET_WORD.test(name) && !ABOUT_A_SECRET.test(name);
    if (named || (looksRandom(value) && /^[\w+/=-]{20,}$/.test(value))) yield spanOf(match, group);
  }
}
