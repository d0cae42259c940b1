import { type Kind, LONG_FUNCTION } from './definition.ts';
import type { Layout } from './indented.ts';

const KEYWORDS: [Kind, string][] = [
  [
    'function',
    'function fun func fn def defp defmacro defmacrop defn defn- defun sub proc procedure subroutine rpc',
  ],
  [
    'class',
    'class object struct trait interface protocol extension actor impl record contract service mixin',
  ],
  ['type', 'enum type typealias union message newtype data'],
  ['module', 'module defmodule defprotocol defimpl namespace mod'],
];
const KINDS = new Map(
  KEYWORDS.flatMap(([kind, words]) => words.split(' ').map((word) => [word, kind] as const)),
);

const MODIFIER =
  /@[\w.]+(?:\([^()]*\))?|(?:private|protected|pub)(?:\(\w+\)|\[\w+\])?|public|internal|fileprivate|open|final|abstract|sealed|static|override|export|default|local|global|async|suspend|inline|operator|infix|tailrec|external|extern|unsafe|mutating|nonisolated|implicit|lazy|case|data|enum|annotation|value|inner|companion|expect|actual|partial|fun|class/;
const NAME = /[\p{L}_$](?:[\p{L}\p{N}_$]|(?:[.:-]|::)(?=[\p{L}_]))*[?!]?/u;
/** What follows a name in code. Prose that begins with "type" or "object" has none of it. */
const AFTER_NAME =
  /\s*(?:$|[(<[{:=,;@]|(?:do|internal|private|constructor|extends|implements|with|where|struct|interface|for)\b)/;

const BY_KEYWORD = new RegExp(
  `^(?:(?:${MODIFIER.source}) +){0,6}(${[...KINDS.keys()].join('|')})\\*? +(?:<[^()]*?> *|\\([^()]*\\) *)?(${NAME.source})(?=${AFTER_NAME.source})`,
  'u',
);

/** Each captures the name. */
const SHAPES: [Kind, RegExp][] = [
  ['function', /^\(def(?:n-?|un|macro|method|ine) \(?([^\s()]+)/],
  ['function', /^(?:local +)?([\w.:$]+) *(?:=|<-) *(?:async +)?function\b/],
  ['function', /^(?:export )?(?:const|let) ([\w$]+) = (?:async )?(?:\([^()]*\)|\w+)(?::[^=]*| )=>/],
  ['function', /^(?:test|describe|it) +"([^"]+)".* do$/],
  [
    'function',
    /^create +(?:or +\w+ +)?(?:function|procedure|trigger) +(?:if not exists +)?([\w."`[\]]+)/i,
  ],
  ['type', /^create +(?:\w+ +){0,3}?(?:table|view|type|index) +(?:if not exists +)?([\w."`[\]]+)/i],
  ['section', /^(?:resource|data|module|variable|output|provider) +(?:"[^"]+" +)?"([^"]+)" *\{/],
  // As in C, Dart and the shell: any types, a name, its parameters and a brace.
  [
    'function',
    /^(?!(?:if|else|for|foreach|while|switch|catch|return|when|with|do|try|new|await|using|match|guard)\b)(?:(?:[\w<>[\],.?:]+[ *&]+){1,6}|(?=[\w:.-]+ ?\(\)|(?:init|constructor)\())([\w:.~-]+) ?\([^;="']*\)[\w ]*\{$/,
  ],
];

function define(head: string): { kind: Kind; name: string } | undefined {
  const [, keyword = '', name = ''] = BY_KEYWORD.exec(head) ?? [];
  const kind = KINDS.get(keyword);
  if (kind) return { kind, name: name.replace(/:+/g, '.') };
  for (const [kind, shape] of SHAPES) {
    const name = shape.exec(head)?.[1];
    if (name) return { kind, name: name.replace(/["`[\]]/g, '').replace(/:+/g, '.') };
  }
  return undefined;
}

const CLOSER = /^(?:[)\]}{>]|(?:end|fi|done|esac|else|elif|rescue|ensure|where)\b)/;
/** These go on with a statement even after a semicolon. */
const SQL_BODY = /^(?:\$|(?:begin|end|return|language)\b)/i;

/** Code in any language, named where a definition is evident. */
export const PLAIN: Layout = {
  ignored: /^(?:\/[/*]|\*|#|--|;)/,
  carriesOn(line, head, previous) {
    if (!/^create /i.test(head)) return CLOSER.test(line);
    return !previous.endsWith(';') || SQL_BODY.test(line);
  },
  decorator: /^@/,
  define,
  opens: (kind, length) => kind !== 'function' || length > LONG_FUNCTION,
};
