import type { Concern, PolicyRules } from '../../protocol/policy.ts';
import { sha256 } from '../../store/hashes.ts';
import type { Files } from './files.ts';
import type { Findings } from './findings.ts';
import { UNKNOWN } from './marks.ts';
import type { Scene } from './scene.ts';
import type { State } from './state.ts';

/** What all parts of one command line share. */
export interface Inquiry {
  scene: Scene;
  layers: PolicyRules[];
  files: Files;
  findings: Findings;
}

/** One start of a program, with its words expanded. */
export interface Call extends Inquiry {
  /** As it was written. */
  text: string;
  words: string[];
  state: State;
  input: string;
  /** Gets what the program prints. */
  output: string[];
  /** The program is code for an interpreter, as after `python -m`, and need not be a known one. */
  dependency?: boolean;
  /** Judges a script that runs in a shell of its own. */
  interpret(script: string, state: State): void;
}

type Details = Pick<Concern, 'paths' | 'hosts' | 'pattern'>;

type Grounds = [call: Call, kind: Concern['kind'], reason: string, details?: Details];

export function questionOn(...[call, kind, reason, details]: Grounds): Concern {
  return { verdict: 'ask', kind, command: call.text, reason, ...details };
}

export function ask(...grounds: Grounds): void {
  grounds[0].findings.raise(questionOn(...grounds));
}

export function deny(...grounds: Grounds): void {
  grounds[0].findings.raise({ ...questionOn(...grounds), verdict: 'deny' });
}

/** Notes a part that is not to be repeated blindly. Its `subject` may hold a secret, so it is hashed. */
export function noteRisk(subject: string, ...grounds: Grounds): void {
  const [{ findings }, kind] = grounds;
  findings.risks.set(sha256(`${kind} ${subject}`).slice(0, 16), questionOn(...grounds));
}

export function askUnclear(call: Call, what: string): void {
  call.findings.writeAnywhere();
  ask(call, 'unclear', `There is no telling ${what} before it runs.`);
}

/** With more than one part that may print, the order and the number of lines are not known. */
export function printed(output: string[]): string {
  return output.length > 1 ? UNKNOWN : (output[0] ?? '');
}
