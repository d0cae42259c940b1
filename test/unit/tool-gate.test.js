import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { callerIn } from '../support/tool-calls.js';

test('a file that another agent holds is not written, and the result names it', async () => {
  const root = scratchFolder({ 'src/held': 'old', 'src/free': 'old' });
  const heldByAnother = async (path) => path !== 'src/free';
  const call = await callerIn(root, { heldByAnother, spec: { directory: join(root, 'src') } });
  const edits = [{ old: 'old', new: 'new' }];

  const refusal = { status: 'refused', contested: 'src/held' };
  expect(await call('edit_file', { path: 'held', edits })).toMatchObject(refusal);
  expect(await call('write_file', { path: 'held', content: 'new' })).toMatchObject(refusal);
  expect(readFileSync(join(root, 'src/held'), 'utf8')).toBe('old');
  expect(await call('edit_file', { path: 'free', edits })).toMatchObject({ status: 'ok' });
});

test('arguments are mended where they can mean one thing', async () => {
  const call = await callerIn(scratchFolder({ f: 'a\nb\n' }));
  await call('edit_file', { path: 'f', edits: '{"old": "a", "new": "null", "all": "true"}' });
  const { output } = await call('read_file', { arguments: { path: 'f', line_range: 1 } });
  expect(output).toBe('[lines 1-1 of 2]\nnull');
});

test.each([
  ['teleport', {}, 'no tool "teleport"'],
  ['read_file', { file: 'f' }, 'path: '],
  ['run_command', '{"command": "rm -rf build/ca', 'cut off'],
  ['run_command', '{"command": "grep \\d f"}', 'for a backslash'],
  ['run_command', { command: ['rm', 'f'] }, 'command: '],
  ['write_file', { path: 'f', content: 1 }, 'content: '],
  ['write_file', { path: 'f', content: { a: 1 } }, 'content: '],
  ['edit_file', { path: 'f', edits: [{ old: 'a', new: null }] }, 'edits.0.new: '],
])('%s with %j is sent back as malformed', async (tool, input, hint) => {
  const call = await callerIn(scratchFolder({ f: 'a' }));
  expect(await call(tool, input)).toMatchObject({
    malformed: true,
    output: expect.stringContaining(hint),
  });
});

test('a sound call that fails is not malformed', async () => {
  const call = await callerIn(scratchFolder());
  expect(await call('read_file', { path: 'f' })).not.toHaveProperty('malformed');
});
