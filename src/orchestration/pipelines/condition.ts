import type { Intent } from '../../protocol/intents.ts';
import type { Condition } from '../../protocol/pipelines.ts';
import { pathsMatching } from '../gate/checks.ts';

export interface Facts {
  goal: string;
  intent: Intent;
  attached: boolean;
  changed: string[];
}

export function holds({ intent, mentions, attached, changed }: Condition, facts: Facts): boolean {
  const isMentioned = (words: string) => facts.goal.toLowerCase().includes(words.toLowerCase());
  return (
    (!intent || [intent].flat().includes(facts.intent)) &&
    (!mentions || [mentions].flat().some(isMentioned)) &&
    (attached === undefined || attached === facts.attached) &&
    (!changed || pathsMatching([changed].flat(), facts.changed).length > 0)
  );
}
