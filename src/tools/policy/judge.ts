import type { Concern, PolicyRules, Verdict } from '../../protocol/policy.ts';
import type { Scene } from './scene.ts';

export interface Judgement {
  verdict: Verdict;
  concerns: Concern[];
  /** The real paths that the command can change. Undefined if it could write anywhere. */
  writes: string[] | undefined;
}

/** Asks about every command, since no program is known. */
export function judgeCommand(
  command: string,
  _scene: Scene,
  _layers: PolicyRules[] = [],
): Judgement {
  const reason = 'The policy does not know this command.';
  return {
    verdict: 'ask',
    concerns: [{ verdict: 'ask', kind: 'unknown', command, reason }],
    writes: undefined,
  };
}
