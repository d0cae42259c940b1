import assert from 'node:assert/strict';
import { test } from 'node:test';
import { splitBill } from '../src/split.js';

test('an even bill is split evenly', () => {
  assert.deepEqual(splitBill(9000, 3), [3000, 3000, 3000]);
});

test('the tip is shared too', () => {
  assert.deepEqual(splitBill(1000, 2, 20), [600, 600]);
});

test('no cent is lost', () => {
  assert.deepEqual(splitBill(10000, 3), [3334, 3333, 3333]);
});

test('no cent is made up', () => {
  assert.deepEqual(splitBill(200, 3), [67, 67, 66]);
});
