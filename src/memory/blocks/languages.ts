import { basename } from 'node:path';
import { readKeys, readTables } from './config.ts';
import type { Definition } from './definition.ts';
import { c } from './grammars/c.ts';
import { cSharp } from './grammars/c-sharp.ts';
import { go } from './grammars/go.ts';
import type { Grammar } from './grammars/grammar.ts';
import { java } from './grammars/java.ts';
import { javascript } from './grammars/javascript.ts';
import { php } from './grammars/php.ts';
import { python } from './grammars/python.ts';
import { ruby } from './grammars/ruby.ts';
import { rust } from './grammars/rust.ts';
import { readMarkdown, readRestructured } from './prose.ts';

export interface Language {
  name: string;
  /** The extensions of its files, or their whole names. */
  files: string;
  /** Matches a line that is a comment. Prose has none. */
  comment?: RegExp;
  /** The name of its parser, which scripts/compile.js must copy, and how to read its trees. */
  syntax?: [wasm: string, grammar: Grammar];
  /** For a format that needs no parser. With neither, indentation decides. */
  read?(lines: readonly string[]): Definition[];
}

const SLASHES = /^\s*\/\//;
const HASH = /^\s*#/;
const ANY_COMMENT = /^\s*(?:\/\/|#(?![a-z[])|--|;;|%)/;

const parsed = (name: string, files: string, grammar: Grammar, wasm = name): Language => {
  return { name, files, comment: SLASHES, syntax: [wasm, grammar] };
};

const LANGUAGES: Language[] = [
  parsed('javascript', 'js jsx mjs cjs', javascript),
  parsed('typescript', 'ts mts cts', javascript),
  parsed('typescript', 'tsx', javascript, 'tsx'),
  parsed('go', 'go', go),
  parsed('rust', 'rs', rust),
  parsed('java', 'java', java),
  parsed('c', 'c h', c, 'cpp'),
  parsed('cpp', 'cc cpp cxx c++ hh hpp hxx h++ ipp inl cu cuh ino', c),
  parsed('csharp', 'cs', cSharp, 'c-sharp'),
  parsed('php', 'php phtml', php),
  { ...parsed('python', 'py pyi pyw', python), comment: HASH },
  { ...parsed('ruby', 'rb rake gemspec rakefile', ruby), comment: HASH },
  { name: 'markdown', files: 'md mdx markdown', read: readMarkdown },
  { name: 'rst', files: 'rst', read: readRestructured },
  { name: 'yaml', files: 'yaml yml', comment: HASH, read: readKeys },
  { name: 'json', files: 'json jsonc', comment: SLASHES, read: readKeys },
  { name: 'toml', files: 'toml', comment: HASH, read: readTables },
  { name: 'ini', files: 'ini cfg editorconfig', comment: /^\s*[#;]/, read: readTables },
  { name: 'text', files: 'txt log csv tsv jsonl svg lock css scss less', read: () => [] },
];

const BY_FILE = new Map(
  LANGUAGES.flatMap((language) => language.files.split(' ').map((end) => [end, language] as const)),
);

export function languageOf(path: string): Language {
  const end = basename(path).toLowerCase().split('.').at(-1) ?? '';
  return BY_FILE.get(end) ?? { name: 'text', files: end, comment: ANY_COMMENT };
}
