import type { Tone } from '../client/view.ts';
import { say } from './terminal.ts';

export function sayPatch(patch: string): void {
  for (const line of patch.trimEnd().split(/\r?\n/)) say(line, toneOf(line));
}

function toneOf(patchLine: string): Tone {
  if (/^(diff |--- |\+\+\+ |@@)/.test(patchLine)) return 'quiet';
  if (patchLine.startsWith('+')) return 'good';
  return patchLine.startsWith('-') ? 'bad' : 'plain';
}
