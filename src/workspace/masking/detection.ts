import { alternatives } from '../../protocol/patterns.ts';
import { isSample, isStandIn, looksChosen, looksRandom } from './values.ts';

/** Where a secret is in a text. It never holds a line break. */
export interface Span {
  start: number;
  end: number;
}

const VENDOR_FORMATS = {
  'OpenAI, Anthropic and others': /sk-[\w-]{20,}/,
  'Stripe and Clerk': /(?:[sr]k_(?:live|test)|whsec)_\w{16,}/,
  GitHub: /(?:gh[pousr]|github_pat)_\w{30,}/,
  GitLab: /gl(?:pat|rt|dt|ptt)-[\w-]{20,}/,
  AWS: /A[KS]IA[A-Z\d]{16}\b/,
  Google: /(?:AIza|GOCSPX-|ya29\.)[\w-]{28,}/,
  Slack: /(?:xox[abeprs]|xapp)-[\w-]{20,}|T[A-Z\d]{8,12}\/B[A-Z\d]{8,12}\/\w{24}\b/,
  'npm, Hugging Face, Groq and Replicate': /(?:npm|hf|gsk|r8)_[A-Za-z\d]{30,}/,
  'PyPI, xAI, Perplexity and Docker': /(?:pypi-|xai-|pplx-|dckr_pat_)[\w-]{27,}/,
  'Shopify, DigitalOcean, Linear and Supabase':
    /(?:shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|sbp)_\w{32,}/,
  SendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  Telegram: /\d{8,10}:AA[\w-]{33}\b/,
  Vault: /hv[sb]\.[\w-]{24,}/,
  age: /AGE-SECRET-KEY-1\w{58}/,
  'JSON web token': /eyJ[\w-]{10,300}\.eyJ[\w-]{10,}\.[\w-]{16,}/,
};
/** A word also starts after an escaped line break or a colour code. */
const WORD_START = /(?:\b|(?<=\\n|\dm))/.source;
const VENDOR_TOKEN = new RegExp(
  `${WORD_START}(?:${alternatives(Object.values(VENDOR_FORMATS))})`,
  'g',
);
const PHRASE = /^(?:[a-z]{1,15}[-_])+(?:[a-z]{1,15}|\d\d?)$/;

const URL_PASSWORD = /:\/\/([^\0- :/@"']{0,100}):([^\0- /"'`]{3,200})@[\w[]/dg;
/** Places where a random value is a secret: a URL's user, curl's password, a cookie. */
const CREDENTIAL =
  /:\/\/([\w-]{20,200})@|(?: -u|--user) ["']?[\w.@-]{1,100}:([\w+/=-]{12,})|[Cc]ookie: ?[\w.-]{1,100}=([\w.%+/=-]{16,})/dg;
const AUTHORIZATION =
  /(?:Bearer|bearer|Basic|ion["']?: ?["']?(?:[Tt]oken |Bot )?) ?([\w.~+/=-]{8,})/dg;
const PEM_HEADER = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const MAX_PEM_BYTES = 16_384;

/** The secrets that their own form gives away. `text` has one character for each byte. */
export function* byForm(text: string): Generator<Span> {
  for (const match of text.matchAll(VENDOR_TOKEN)) {
    if (!PHRASE.test(match[0]) && !isStandIn(match[0])) yield spanOf(match);
  }
  for (const match of text.matchAll(URL_PASSWORD)) {
    const [, user, password = ''] = match;
    const sample = password === user || /^(?:pass(?:w(?:or)?d)?|pwd|secret|bar)$/i.test(password);
    if (!sample && !isSample(password)) yield spanOf(match, 2);
  }
  for (const match of text.matchAll(CREDENTIAL)) {
    const span = spanOf(match, match.findLastIndex(Boolean));
    if (looksRandom(text.slice(span.start, span.end))) yield span;
  }
  for (const match of text.matchAll(AUTHORIZATION)) {
    const value = match[1] ?? '';
    const lead = text.slice(Math.max(0, match.index - 24), match.index + 3);
    const inHeader = /authorization\W*(?:b\w\w)?$/i.test(lead);
    const secret = inHeader
      ? looksRandom(value) || looksChosen(value) || value.endsWith('=')
      : /^b/i.test(match[0]) && looksRandom(value);
    if (secret && !isStandIn(value)) yield spanOf(match, 1);
  }
  for (const match of text.matchAll(PEM_HEADER)) yield* keyLines(text, match);
}

/** Line by line, so that grep's prefixes, and the quotes of a key in source code, stay. */
function* keyLines(text: string, header: RegExpExecArray): Generator<Span> {
  const from = header.index + header[0].length;
  const window = text.slice(from, from + MAX_PEM_BYTES);
  const footer = window.search(/-----[BE]/);
  const body = footer < 0 ? window : window.slice(0, footer);
  // A diff's mark of an added line is a base64 digit too.
  const added = text[header.index - 1] === '+';
  const place = ({ start, end }: Span) => ({
    start: from + start + Number(added && body.startsWith('\n+', start - 1)),
    end: from + end,
  });

  let end = 0;
  for (const line of body.matchAll(/(?<!\\)[A-Za-z\d+/]{40,}={0,2}/g)) {
    if (!/[A-Z]/.test(line[0])) continue;
    end = spanOf(line).end;
    yield place(spanOf(line));
  }
  if (end === 0 || !window.startsWith('-----END', footer)) return;
  const shortLine = /(?<!\\)([A-Za-z\d+/]{2,40}={0,2})(?:\\[rn]|["',+ \r]){0,8}(?:\n|$)/dg;
  shortLine.lastIndex = end;
  const last = shortLine.exec(body);
  if (last) yield place(spanOf(last, 1));
}

export function spanOf(match: RegExpExecArray, group = 0): Span {
  const [start, end] = match.indices?.[group] ?? [match.index, match.index + match[0].length];
  return { start, end };
}
