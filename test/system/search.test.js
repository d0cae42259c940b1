import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll, freshLab } from '../support/lab.js';

test('search and index cover the current folder, and need no model or config', async () => {
  const lab = freshLab();
  const root = lab.project({
    'src/retry.py': 'def wait_before_retry(n):\n    """Backs off after a failure."""\n',
    'src/client.py': 'def send():\n    wait_before_retry(1)  # \x1b[2J\n',
    'flood.txt': 'drop\n'.repeat(6000),
    'oth\ner.py': 'wait_before_retry(2)\n',
  });
  const cwd = join(commitAll(root), 'src');
  const search = (args, options) => lab.agency(['search', ...args], { cwd, ...options });

  expect((await search(['wait_before_retry', '--json'])).json).toMatchObject([
    { path: 'retry.py', start_line: 1, end_line: 2, name: 'wait_before_retry' },
    { path: 'client.py', name: 'send', file_summary: 'send', matches: [{ line: 2 }] },
  ]);
  const issue = `- It never backs off (after a [failure\n${'and so on '.repeat(3000)}`;
  const [given, piped, pattern, flood, mistyped, index] = await Promise.all([
    search([issue, '--json']),
    search(['--json'], { input: issue }),
    search(['retry\\(\\d', '--scope', '..', '--limit', '1']),
    search(['drop', '--scope', '..', '--limit', '1']),
    search(['retry', '--limt', '1']),
    lab.agency(['index'], { cwd }),
  ]);
  expect([given, piped].map(({ json }) => json[0].path)).toEqual(['retry.py', 'retry.py']);
  expect(pattern.stdout).toMatch(/^"\.\.\/oth\\ner\.py":1-1\n.*\nLeft out: 1 matching line\./);
  expect(flood.stdout).toMatch(/Left out: at least [\d,]+ matching lines\. Give a --scope/);
  expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining('no option --limt') });
  expect(index).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/2 blocks from 4 lines in 2 files.*HF_HUB_OFFLINE/s),
  });
  expect(await lab.client.call('server.diagnose', { directory: cwd, env: {} })).toContainEqual({
    name: 'search',
    status: 'warning',
    detail: expect.stringContaining('HF_HUB_OFFLINE'),
  });
});
