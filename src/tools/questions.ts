import type { Concern } from '../protocol/policy.ts';
import { questionOf } from '../protocol/task-record.ts';
import { listed } from '../protocol/text.ts';
import type { Question, Risk } from '../protocol/tools.ts';
import type { ToolContext } from './tool.ts';

/** Nobody would read more before saying "always". */
const MAX_PATTERNS = 20;
const DESTRUCTIVE: Concern['kind'][] = ['delete', 'discard', 'permissions'];

/** The denials, if there are any. Otherwise, what no grant covers. */
export async function unsettled(
  concerns: readonly Concern[],
  { grants }: Pick<ToolContext, 'grants'>,
): Promise<Concern[]> {
  const denials = concerns.filter(({ verdict }) => verdict === 'deny');
  if (denials.length > 0 || concerns.length === 0) return denials;
  const granted = await grants();
  return concerns.filter(({ pattern }) => !pattern || !granted.has(pattern));
}

export function reasonsOf(concerns: readonly Concern[]): string {
  return listed(unique(concerns.map(({ reason }) => reason)), '\n');
}

/** One question for all that concerns a call. */
export function questionAbout(
  concerns: readonly Concern[],
  { title, reach, risk }: { title: string; reach: string; risk: Risk },
): Question {
  const all = (key: 'paths' | 'hosts' | 'pattern') => {
    const values = unique(concerns.flatMap((concern) => concern[key] ?? []));
    return values.length > 0 ? values : undefined;
  };
  return questionOf({
    title,
    reason: reasonsOf(concerns),
    paths: all('paths'),
    hosts: all('hosts'),
    reach,
    risk: riskOf(concerns, risk),
    patterns:
      concerns.length <= MAX_PATTERNS && concerns.every(({ pattern }) => pattern)
        ? all('pattern')
        : undefined,
  });
}

function riskOf(concerns: readonly Concern[], usual: Risk): Risk {
  const has = (kind: Concern['kind']) => concerns.some((concern) => concern.kind === kind);
  if (DESTRUCTIVE.some(has) || (usual === 'execute' && has('outside'))) return 'destroy';
  return has('network') || has('publish') ? 'network' : usual;
}

function unique(values: string[]): string[] {
  return [...new Set(values)];
}
