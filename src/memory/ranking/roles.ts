import { posix } from 'node:path';

/** The kinds of file that are seldom what is looked for, unless the query names the kind. */
const ROLES = {
  test: {
    weight: 0.25,
    folders: /^(?:.*[._-])?(?:tests?|specs|testdata|fixtures?|mocks?|e2e|__\w+__)$|^spec$/,
    file: /^(?:test_|conftest\.|tests?\.)|[._-](?:tests?|spec|unittest)\.|[a-z\d]Tests?\.\w+$/,
    // Not the bare word, which is the subject of any question about a tool for testing.
    asked: /\b(?:(?:tests?|specs?) (?:for|of|that|which)|unit tests?|tested|tests$)\b|测试|用例/i,
  },
  example: {
    weight: 0.25,
    folders: /^_?(?:examples?|samples?|demos?|tutorials?|bench(?:es|marks?)?|docs?_src)$/,
    file: /^(?:example|bench)_|\.(?:stories|bench)\./,
    asked: /\b(?:examples?|samples?|demos?|tutorials?|benchmarks?)\b|示例|例子/i,
  },
  prose: {
    weight: 0.4,
    folders: /^(?:docs?|documentation|website)$/,
    file: /\.(?:mdx?|markdown|rst|txt|adoc)$|^(?:README|LICENSE|CHANGE|AUTHORS|NEWS|HISTORY)[A-Z]*$/,
    asked: /\b(?:docs?|documentation|readme|guide|changelog|licen[sc]e)\b|文档/i,
  },
  data: {
    weight: 0.6,
    folders: /^(?:locales?|i18n|translations)$/,
    file: /\.(?:json|ya?ml|toml|xml|ini|cfg|csv|svg|html|po|ipynb)$/,
    asked: /\b(?:config\w*|settings?|workflows?|locales?|translations?)\b|配置|翻译/i,
  },
  foreign: {
    weight: 0.4,
    folders: /^_?(?:vendor(?:ed)?|third[_-]?party|node_modules|extern|dist|generated)$/,
    file: /\.(?:min|pb|generated|g)\.\w+$|_pb2\.py$|[.-]lock(?:\.\w+)?$|\.(?:map|snap|sum)$/,
    asked: /\b(?:vendor\w*|generated (?:code|files?)|third.party)\b/i,
  },
  shim: {
    weight: 0.6,
    folders: /^_?(?:compat|legacy|deprecated)$/,
    file: /^_?compat\.|\.d\.[cm]?ts$|\.pyi$|^(?:package|module)-info\./,
    asked: /\b(?:compat\w*|legacy|deprecated|typings)\b|兼容/i,
  },
};
export type Role = keyof typeof ROLES;

const NAMES = Object.keys(ROLES) as Role[];
/** The name of a package, such as com/example/demo, says nothing of a file's kind. */
const JVM_PACKAGE = /(?<=\bsrc\/\w+)\/(?:java|kotlin|scala)\/.*/;
const GENERATED = /@generated|generated .{0,80}do not edit/i;
const HEAD_CHARACTERS = 500;

export function rolesOf(path: string, text: string): Role[] {
  const name = posix.basename(path);
  const folders = posix
    .dirname(path)
    .replace(JVM_PACKAGE, '')
    .replace(/[a-z](?=[A-Z])/g, '$&-')
    .toLowerCase()
    .split('/');
  return NAMES.filter(
    (role) =>
      ROLES[role].file.test(name) ||
      folders.some((folder) => ROLES[role].folders.test(folder)) ||
      (role === 'foreign' && GENERATED.test(text.slice(0, HEAD_CHARACTERS))),
  );
}

export const rolesAskedBy = (text: string) => NAMES.filter((role) => ROLES[role].asked.test(text));

/** What a file's score is multiplied by. */
export function weightOfRoles(roles: readonly Role[], asked: readonly Role[]): number {
  return Math.min(1, ...roles.map((role) => (asked.includes(role) ? 1 : ROLES[role].weight)));
}
