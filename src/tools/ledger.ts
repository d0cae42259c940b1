import { isOwnChange, sameVersion } from '../protocol/changes.ts';
import type { Bequest, CommandIntent, FileChange, ToolResult } from '../protocol/tools.ts';

/** What a task's earlier calls have established. */
export interface Ledger {
  /** The files that any agent has read or written. */
  opened: ReadonlySet<string>;
  /** The blobs that `read_log` may reach, by reference. */
  logs: ReadonlyMap<string, string>;
  /** Each file that changed in the task's calls, from how it was first to how it was last. */
  changed: ReadonlyMap<string, FileChange>;
  /** The hosts that the last command to be kept from any could not reach. */
  blocked?: { command: string; hosts: string[] };
  /** The risks of commands that were cut off. None is run again without a person. */
  inDoubt?: readonly string[];
  /** The state of the files after the last command, if it left processes running. */
  lingeringSince?: string;
  /** From when to when each call with effects ran. */
  busy: readonly (readonly [number, number])[];
  startedAt: number;
  /** For a job: the files that its task made before it, and what sets its refs apart. */
  job?: { madeBefore: ReadonlySet<string>; suffix: string };
}

export function newLedger(startedAt: number, logs: Ledger['logs'] = new Map()): Ledger {
  return { opened: new Set(), logs, changed: new Map(), busy: [], startedAt };
}

export function bequestOf(ledger: Ledger, moreLogs?: Bequest['logs']): Bequest {
  return {
    logs: { ...Object.fromEntries(ledger.logs), ...moreLogs },
    made: [...ledger.changed.keys()].filter((path) => madeByTask(ledger, path)),
    in_doubt: ledger.inDoubt?.slice(),
    started_at: ledger.startedAt,
  };
}

export function ledgerOfJob(bequest: Bequest, taskId: string): Ledger {
  const job = { madeBefore: new Set(bequest.made), suffix: `_${taskId.slice(0, 4)}` };
  return { ...takeOver(newLedger(bequest.started_at), bequest), job };
}

/** Adds the logs and doubts of another. */
export function takeOver(ledger: Ledger, { logs = {}, in_doubt }: Partial<Bequest>): Ledger {
  const inDoubt = in_doubt
    ? [...new Set([...(ledger.inDoubt ?? []), ...in_doubt])]
    : ledger.inDoubt;
  return { ...ledger, logs: new Map([...ledger.logs, ...Object.entries(logs)]), inDoubt };
}

export function nextRef({ logs, job }: Ledger): string {
  return `log${logs.size + 1}${job?.suffix ?? ''}`;
}

export function noteInLedger(ledger: Ledger, result: Partial<ToolResult>): Ledger {
  const { seen, log, changes, blocked, snapshot, lingering, in_doubt } = result;
  return {
    ...ledger,
    opened: seen ? new Set(ledger.opened).add(seen.path) : ledger.opened,
    logs: log ? new Map(ledger.logs).set(log.ref, log.hash) : ledger.logs,
    changed: changes ? withChanges(ledger.changed, changes) : ledger.changed,
    blocked: blocked ?? ledger.blocked,
    inDoubt: in_doubt ?? ledger.inDoubt,
    lingeringSince: lingering ? snapshot : snapshot ? undefined : ledger.lingeringSince,
  };
}

/** A command that exits settles its risks. One that was cut off leaves them in doubt. */
export function doubtsAfter({ inDoubt = [] }: Ledger, { risks }: CommandIntent, exited: boolean) {
  if (!risks) return undefined;
  const settled = new Set(exited ? risks : []);
  return [...new Set([...inDoubt, ...risks])].filter((key) => !settled.has(key));
}

/** Leaves out what the task's own edits explain. */
export function newsTo({ changed }: Ledger, changes: readonly FileChange[]): FileChange[] {
  return changes.filter(({ path, after }) => {
    const known = changed.get(path);
    return !known || !sameVersion(known.after, after);
  });
}

export function madeByTask({ changed, job }: Ledger, path: string): boolean {
  const change = changed.get(path);
  return job?.madeBefore.has(path) || (change?.before === null && isOwnChange(change));
}

function withChanges(known: Ledger['changed'], changes: readonly FileChange[]) {
  const changed = new Map(known);
  for (const change of changes) {
    changed.set(change.path, { ...(known.get(change.path) ?? change), after: change.after });
  }
  return changed;
}
