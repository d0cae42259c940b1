import type { AuditDraft } from '../protocol/audit.ts';
import type { EventDraft } from '../protocol/events.ts';
import { type Append, LogMoved, type TaskLog } from '../store/task-log.ts';
import { loadState } from './carry-over.ts';
import { foldState } from './fold.ts';
import type { TaskState } from './task-state.ts';
import { endOfTurn } from './turns.ts';

/** The audit entries that must commit with these events. */
type Auditor = (state: TaskState, drafts: EventDraft[]) => AuditDraft[];

/** A driver's hold on one task's log, with the state folded so far. */
export class Journal {
  private constructor(
    private readonly log: TaskLog,
    private readonly claim: number,
    private readonly auditor: Auditor,
    public state: TaskState,
  ) {}

  static async claim(log: TaskLog, taskId: string, auditor: Auditor): Promise<Journal> {
    const claim = await log.claim(taskId);
    return new Journal(log, claim, auditor, await loadState(log, taskId));
  }

  /** For decisions, which hold only if nothing has happened since. Throws `LogMoved` otherwise. */
  async commit(drafts: EventDraft[], ...others: Append[]): Promise<void> {
    const audit = this.auditor(this.state, drafts);
    const session = endOfTurn(this.state, drafts);
    const own = { to: this.state.record, claim: this.claim, drafts, audit, session };
    const [events = []] = await this.log.append(own, ...others);
    this.state = events.reduce(foldState, this.state);
  }

  /** For what has happened, such as a paid reply. That stays true whatever else came meanwhile. */
  async record(drafts: EventDraft[]): Promise<void> {
    try {
      await this.commit(drafts);
    } catch (error) {
      if (!(error instanceof LogMoved)) throw error;
      await this.catchUp();
      await this.record(drafts);
    }
  }

  async catchUp(): Promise<void> {
    const { task_id, last_seq } = this.state.record;
    this.state = (await this.log.read(task_id, last_seq)).reduce(foldState, this.state);
  }
}
