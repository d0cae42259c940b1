import { codeOf } from '../../protocol/errors.ts';
import type { Concern, PolicyRules, Verdict } from '../../protocol/policy.ts';
import { Files } from './files.ts';
import { Findings, TooComplex } from './findings.ts';
import { isKnown } from './marks.ts';
import type { Scene } from './scene.ts';
import { shown } from './scripts.ts';
import { inherited } from './state.ts';
import { walkScript } from './walk.ts';

export interface Judgement {
  verdict: Verdict;
  /** Denials come first. */
  concerns: Concern[];
  /** The real paths that the command can change. Undefined if it could write anywhere. */
  writes: string[] | undefined;
  /** Those that it is seen to change, whatever else it may. */
  named: string[];
  /** Its parts that delete, discard, change permissions or send, allowed or not, each by a key. */
  risks: ReadonlyMap<string, Concern>;
}

/**
 * Decides whether a command line needs a yes, without running any of it. Of the users' rules in
 * `layers`, the strictest that matches wins, and the earliest gives the reason.
 */
export function judgeCommand(command: string, scene: Scene, layers: PolicyRules[] = []): Judgement {
  const findings = new Findings();
  const inquiry = { scene, layers, findings, files: new Files(scene, findings) };
  const { directory, env } = scene;
  const variables = new Map(
    Object.entries(env).map(([name, value]) => [name, { value, exported: true }]),
  );

  let obstacle = isKnown(command) ? undefined : 'This holds characters that are not text.';
  try {
    walkScript(inquiry, command, inherited({ directory, variables, functions: new Map() }));
  } catch (error) {
    if (error instanceof TooComplex) obstacle = 'This is too long or too deeply nested to judge.';
    else if (codeOf(error)) obstacle = `A path in this cannot be resolved (${codeOf(error)}).`;
    else throw error;
  }

  const concerns = findings.concerns.sort(
    (a, b) => Number(b.verdict === 'deny') - Number(a.verdict === 'deny'),
  );
  if (obstacle) {
    concerns.push({ verdict: 'ask', kind: 'unclear', command: shown(command), reason: obstacle });
  }
  return {
    verdict: concerns[0]?.verdict ?? 'allow',
    concerns,
    writes: obstacle ? undefined : findings.writes,
    named: findings.named,
    risks: findings.risks,
  };
}
