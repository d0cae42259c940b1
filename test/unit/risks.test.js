import { expect, test } from 'vitest';
import { judge } from '../support/policy-scene.js';

const allow = ['git', 'rm', 'chmod', 'npm', 'curl', 'ssh'];
const risksOf = (command) => judge(command, { allow }).risks;

test.each([
  ['rm notes.txt', ['delete']],
  ['git reset --hard && npm test', ['discard']],
  ['chmod 600 notes.txt', ['permissions']],
  ['git push', ['publish']],
  ['curl -d x=1 https://example.com', ['publish']],
  ['ssh example.com reboot', ['publish']],
  ['curl -d x=1 localhost:3000; curl https://example.com; npm install; echo > notes.txt', []],
])('the risks of %s are known although a rule allows it', (command, kinds) => {
  expect([...risksOf(command).values()].map(({ kind }) => kind)).toEqual(kinds);
});

test.each([
  ['git push', 'cd src && git push -u origin main', true],
  ['rm -r dist', 'cd src; rm -rf ../dist/', true],
  ['rm -r dist', 'rm -r src', false],
  ['git push', 'npm publish', false],
  ['git push', 'git reset --hard', false],
])('whether %s and %s are the same risk: %s', (first, second, same) => {
  expect([...risksOf(first).keys()].some((key) => risksOf(second).has(key))).toBe(same);
});
