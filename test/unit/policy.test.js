import { resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PolicyRules } from '../../src/protocol/policy.ts';
import { judgeCommand } from '../../src/tools/policy/judge.ts';
import { home, judge, outcome, root, scene } from '../support/policy-scene.js';
import cases from './policy-cases.txt?raw';

const [, ...sections] = cases.trim().split('\n\n# ');
const CASES = Object.fromEntries(
  sections
    .map((section) => section.split('\n').map((line) => line.replaceAll('⏎', '\n')))
    .map(([kind, ...commands]) => [kind, commands]),
);

const DENIED = ['protected', 'escalation', 'global_install', 'system'];

describe.each(Object.entries(CASES))('%s', (kind, commands) => {
  test.each(commands)('%s', (command) => {
    const asked = DENIED.includes(kind) ? 'deny' : 'ask';
    const { verdict, concerns } = judge(command);
    expect([concerns[0]?.kind ?? 'allow', verdict], concerns[0]?.reason).toEqual([
      kind,
      kind === 'allow' ? kind : asked,
    ]);
  });
});

test('a project in /tmp is not scratch when a folder around it is deleted', () => {
  const zone = (real) => (real.startsWith('/tmp/a/project') ? 'workspace' : 'scratch');
  const inTmp = {
    ...scene,
    root: '/tmp/a/project',
    directory: '/tmp/a/project',
    zone,
    resolve: (path) => resolve(path),
  };
  const verdicts = ['rm -rf ..', 'find /tmp -delete', 'mv /tmp/a /tmp/b', 'rm -rf ../other'].map(
    (command) => judgeCommand(command, inTmp).verdict,
  );
  expect(verdicts).toEqual(['ask', 'ask', 'ask', 'allow']);
});

describe('a concern', () => {
  const field = (command, name) => judge(command).concerns.map((concern) => concern[name]);

  test('shows its part of the command, and the real path', () => {
    expect(judge('ls && rm -rf link/data').concerns).toEqual([
      {
        verdict: 'ask',
        kind: 'outside',
        command: 'rm -rf link/data',
        reason: `This would delete ${home}/data, outside the workspace.`,
        paths: [`${home}/data`],
        pattern: `delete ${home}/data`,
      },
    ]);
    expect(field('rm -rf "$BUILD_DIR"', 'paths')).toEqual([[`${home}/data`]]);
    expect(field('rm link', 'paths')).toEqual([[`${root}/link`]]);
    expect(field('git checkout notes.txt', 'paths')).toEqual([[`${root}/notes.txt`]]);
  });

  test.each([
    ['npm ci', ['npm.example.com']],
    [
      'pip install -i https://me:pw@Mirror.test:8443/simple a',
      ['pypi.example.com', 'mirror.test:8443'],
    ],
    ['curl -H "Host: a.test" https://b.test/c?d=e.test c.test', ['b.test', 'c.test']],
    ['git pull', ['git.example.com']],
    ['git clone -b main git@a.test:b/c.git', ['a.test:22']],
    ['curl https://$HOST/a', [undefined]],
  ])('names each host of %s', (command, hosts) => {
    expect(field(command, 'hosts')).toEqual(hosts.map((host) => host && [host]));
  });

  test.each([
    ['terraform plan', ['run terraform plan']],
    ['terraform plan -out a', ['run terraform plan (with any arguments)']],
    ['cd src && terraform apply', [`run terraform apply (in ${root}/src)`]],
    ['cd src && git checkout .', [`git checkout . (in ${root}/src)`]],
    ['git -C src checkout .', [`git checkout . (in ${root}/src)`]],
    ['cd "$UNSET" && terraform apply', [undefined]],
    ['chmod -R 777 src', [`change permissions of ${root}/src and all below it`]],
    ['mv ~/data .', [`move ${home}/data`]],
    ['terraform -chdir=a destroy', ['run terraform -chdir=a destroy']],
    ['terraform state $ACTION', [undefined]],
    ['link/other/a b', [`run ${home}/other/a b`]],
    ['git stash drop', ['git stash drop']],
    ['X=1 git -C . push', ['git push', 'host git.example.com']],
    ['git push --force', ['git push --force', 'host git.example.com']],
    ['rm -r dist src', [`delete ${root}/dist`, `delete ${root}/src`]],
    ['touch ~/notes', [`write ${home}/notes`]],
    ['find src -name "*.js" -delete', [undefined]],
    ['git restore $FILE', [undefined]],
  ])('of %s has a pattern that covers no more than it says', (command, patterns) => {
    expect(field(command, 'pattern')).toEqual(patterns);
  });
});

describe('what a command can write', () => {
  test.each([
    ['grep -r a . | head; sleep 1; git status; ls 2>/dev/null', []],
    ["sed -n '1,5p' notes.txt | awk '{print $1}'", []],
    ['sed -i s/a/b/ notes.txt', ['notes.txt']],
    ['cd src && echo a > b', ['src/b']],
    ['timeout 5 bash -c "rm mine.txt"', ['mine.txt']],
    ['mv notes.txt src', ['src/notes.txt', 'notes.txt']],
    ['find src -type f | xargs sed -i s/a/b/', ['src']],
    ['ln -s notes.txt a; sed -i s/a/b/ a', ['a', 'notes.txt']],
    ['i=0; ((++i)); touch src/$i', ['src']],
    ['i=0; let i+=1; touch src/$i', ['src']],
    ['i=0; : $((i += 1)); touch src/$i', ['src']],
  ])('is known for %s', (command, paths) => {
    expect(judge(command).writes).toEqual(paths.map((path) => `${root}/${path}`));
  });

  test('holds a link as well as its target, since an editor may replace either', () => {
    expect(judge('sed -i s/a/b/ link').writes).toEqual([`${root}/link`, home]);
  });

  test.each([
    'ls; python a.py',
    'npm run build',
    'bin/test',
    'git checkout main',
    'sed -i.bak s/a/b/ notes.txt',
    "sed -n 's/a/b/w out' notes.txt",
    'sed $FLAGS s/a/b/ notes.txt',
    'awk \'{print > "out"}\' notes.txt',
    'eval "echo $(cat a)"',
    'echo > $UNSET',
    "sed 's#a#b#w out' notes.txt",
    'sed -i .bak s/a/b/ notes.txt',
    'mv -fb mine.txt notes.txt',
    'sort $FLAGS notes.txt',
    'find . $ACTION',
    'yq -s .name a.yaml',
    'git -c diff.external=./build.sh diff',
    'PATH=bin:$PATH ls',
    'curl -X POST localhost:3000/save',
    'kill $PID',
    'ctest -V',
  ])('is not known for %s', (command) => {
    expect(judge(command).writes).toBeUndefined();
  });
});

describe("a user's rules", () => {
  test.each([
    'git push',
    'git -C . push origin',
    'X=1 env /usr/bin/git push',
    'ls; bash -c "git $(echo push)"',
    'kubectl -n prod delete pod',
    'bash scripts/deploy.sh',
    'rm -f -r mine',
  ])('deny %s', (command) => {
    const deny = ['git push', 'kubectl delete', './scripts/deploy.sh', 'rm -rf'];
    expect(judge(command, { deny }).concerns[0]).toMatchObject({ verdict: 'deny', kind: 'rule' });
  });

  test('leave other subcommands and options alone', () => {
    expect(outcome('git stash push; rm -r mine', { deny: ['git push', 'rm -rf'] })).toBe('allow');
    expect(outcome('terraform apply plan', { allow: ['terraform plan'] })).toBe('unknown');
  });

  test('ask about what is allowed otherwise, and give their reason', () => {
    const ask = [{ command: 'npm run deploy', reason: 'It is live.' }];
    expect(judge('npm run deploy', { ask }).concerns).toEqual([
      { verdict: 'ask', kind: 'rule', command: 'npm run deploy', reason: 'It is live.' },
    ]);
  });

  test('ask if an unknown word may be a denied one', () => {
    expect(outcome('kubectl $VERB', { allow: ['kubectl'], deny: ['kubectl delete'] })).toBe(
      'unclear',
    );
  });

  test.each([
    ['terraform plan', 'terraform plan -out a', 'allow'],
    ['git reset --hard', 'git reset --hard HEAD', 'allow'],
    ['rm -r dist', 'rm -r dist', 'allow'],
    ['rm -r dist', 'rm -r dist src', 'delete'],
    ['rm', 'rm -r ~/data', 'outside'],
    ['terraform plan', 'terraform plan > ~/a', 'outside'],
    ['git push', 'git push', 'network'],
    ['timeout', 'timeout 1 terraform', 'unknown'],
    ['sudo', 'sudo ls', 'escalation'],
  ])('that allow "%s" make of "%s": %s', (rule, command, kind) => {
    expect(outcome(command, { allow: [rule] })).toBe(kind);
  });

  test('can be tightened by any layer, and loosened by none', () => {
    const [allow, ask, deny] = ['allow', 'ask', 'deny'].map((key) => ({ [key]: ['terraform'] }));
    const verdicts = [[ask, allow], [allow, ask], [ask, deny], [{ ...allow, ...deny }]].map(
      (layers) => judge('terraform plan', ...layers).verdict,
    );
    expect(verdicts).toEqual(['ask', 'ask', 'deny', 'deny']);
  });

  test('may leave out lists, but not the program', () => {
    expect(PolicyRules.parse({})).toEqual({ allow: [], ask: [], deny: [] });
    expect(PolicyRules.safeParse({ deny: [' '] }).success).toBe(false);
  });
});

describe('any command', () => {
  const severity = (command) => ['allow', 'ask', 'deny'].indexOf(judge(command).verdict);
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const all = Object.values(CASES).flat();
  const risky = fc.constantFrom(...all.filter((command) => !CASES.allow.includes(command)));

  test('is judged no more mildly for being wrapped or chained', () => {
    const wrapper = fc.constantFrom(
      (inner) => `ls && ${inner}`,
      (inner) => `${inner}\nls`,
      (inner) => `(${inner}\n) | cat`,
      (inner) => `echo "$( ${inner}\n)"`,
      (inner) => `if ls; then :; else ${inner}\nfi`,
      (inner) => `for n in 1 2; do ${inner}\ndone`,
      (inner, at) => `g${at}() { ${inner}\n}; g${at}`,
      (inner) => `eval ${quoted(inner)}`,
      (inner) => `trap ${quoted(inner)} EXIT`,
      (inner) => `nohup env A=1 timeout 5 nice bash -lc ${quoted(inner)}`,
      // find would fill in an inner {}, which makes it another command.
      (inner) =>
        inner.includes('{}') ? inner : `find . -maxdepth 0 -exec sh -c ${quoted(inner)} \\;`,
      (inner, at) => `sh <<'END${at}'\n${inner}\nEND${at}`,
    );
    fc.assert(
      fc.property(risky, fc.array(wrapper, { maxLength: 3 }), (command, wrappers) => {
        const wrapped = wrappers.reduce((inner, wrap, at) => wrap(inner, at), command);
        expect(severity(wrapped), wrapped).toBeGreaterThanOrEqual(severity(command));
      }),
      { numRuns: 1000 },
    );
  });

  test('is judged the same however its words are quoted', () => {
    const plain = all.filter((command) => /^[a-z][\w./ -]*$/.test(command));
    const style = fc.constantFrom(
      quoted,
      (word) => `"${word}"`,
      (word) => `$'${word}'`,
      (word) => word.replace(/./g, '\\$&'),
      (word) => `${word[0]}""\\\n${word.slice(1)}`,
      (word) => `\${UNSET:-${word}}`,
    );
    fc.assert(
      fc.property(fc.constantFrom(...plain), fc.infiniteStream(style), (command, styles) => {
        const requoted = command.split(' ').map((word) => styles.next().value(word));
        expect(outcome(requoted.join(' ')), requoted.join(' ')).toBe(outcome(command));
      }),
      { numRuns: 500 },
    );
  });

  test('gets a verdict, whatever it holds', () => {
    const pieces = [...new Set(all.flatMap((command) => command.split(/\b/)))];
    const jumble = fc
      .array(fc.constantFrom(...pieces), { size: 'medium' })
      .map((some) => some.join(''));
    const spliced = fc
      .tuple(risky, risky, fc.nat(40))
      .map(([a, b, at]) => a.slice(0, at) + b + a.slice(at));
    fc.assert(
      fc.property(fc.oneof(jumble, spliced, fc.string({ unit: 'binary' })), (command) => {
        const { verdict, concerns } = judge(command);
        expect(verdict === 'allow').toBe(concerns.length === 0);
        expect(JSON.stringify(concerns)).not.toMatch(/[\ufdd0-\ufdd3]/);
      }),
      { numRuns: 2000 },
    );
  });

  test.each(
    Object.entries({
      substitutions: `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`,
      subshells: `${'( '.repeat(5000)}ls${' )'.repeat(5000)}`,
      defaults: `rm ${'${a:-'.repeat(5000)}b${'}'.repeat(5000)}`,
      wrappers: `${'env '.repeat(5000)}ls`,
      braces: `rm ${'{a,b}'.repeat(60)}`,
      doubling: `a=b;${'a=$a$a;'.repeat(60)}`,
      loops: `${'for a in 1 2 3 4 5 6 7 8; do '.repeat(12)}ls${'; done'.repeat(12)}`,
      links: `${'ln -s . a; '.repeat(30)}rm ${'a/'.repeat(30)}b`,
      commands: 'ls;'.repeat(100_000),
    }),
  )('with too many %s asks, and soon', (_, command) => {
    const started = performance.now();
    expect(judge(command).concerns.map(({ kind }) => kind)).toContain('unclear');
    expect(performance.now() - started).toBeLessThan(5000);
  });

  test('may write a large file, or match with many stars', () => {
    expect(outcome(`cat > a <<'EOF'\n${'rm -rf $(x)\n'.repeat(80_000)}EOF`)).toBe('allow');
    const long = { ...scene, list: () => ['a'.repeat(250)] };
    expect(judgeCommand(`ls ${'*a'.repeat(60)}b`, long).verdict).toBe('allow');
  });

  test('asks if a path cannot be resolved', () => {
    const loop = () => {
      throw Object.assign(new Error(), { code: 'ELOOP' });
    };
    expect(judgeCommand('rm a', { ...scene, resolve: loop })).toMatchObject({
      verdict: 'ask',
      writes: undefined,
    });
  });
});
