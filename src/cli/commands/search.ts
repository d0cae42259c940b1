import type { Context } from '../context.ts';

export function addSearchCommands(_context: Context): void {}
