import type { Context } from '../context.ts';

export function addDigestCommand(_context: Context): void {}
