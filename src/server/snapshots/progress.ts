import { pagesOf } from '../../insight/pages.ts';
import {
  afterEnd,
  afterStart,
  forgiven,
  type JobStates,
} from '../../orchestration/jobs/job-state.ts';
import { carriesOutPlan, stepNamed } from '../../orchestration/pipelines/exits.ts';
import type { EventOf, TaskEvent } from '../../protocol/events.ts';
import { textOf } from '../../protocol/parts.ts';
import type { PipelineDefinition } from '../../protocol/pipelines.ts';
import type { PlanStep } from '../../protocol/plans.ts';
import type { Decision, Outcome, PlanProgress, Snapshot } from '../../protocol/snapshot-methods.ts';
import type { TaskRecord } from '../../protocol/task.ts';
import { isLastEvent } from '../../protocol/task-record.ts';
import { clip, headline, shortId } from '../../protocol/text.ts';
import type { TeamStore } from '../../store/store.ts';

const KEPT = { entries: 20, line: 200, summary: 600 };

/** The first piece of a snapshot, as of `task`. It never holds more of a log than a page. */
export async function snapshotOf(team: TeamStore, task: TaskRecord): Promise<Snapshot> {
  const progress = new Progress();
  for (const id of await attemptsUpTo(team, task.task_id)) {
    const last = id === task.task_id ? task.last_seq : Infinity;
    for await (const page of pagesOf(team, id))
      for (const event of page) if (event.seq <= last) progress.add(event);
  }
  for (const id of progress.askers) {
    for await (const page of pagesOf(team, id)) for (const event of page) progress.addAnswer(event);
  }

  const { outcomes } = progress;
  const decisions = progress.decisions.toSorted((a, b) => a.time.localeCompare(b.time));
  const leftOut = ({ length }: unknown[]) => Math.max(0, length - KEPT.entries);
  return {
    ...task,
    cursor: task.last_seq,
    plan: progress.plan,
    outcomes: outcomes.slice(-KEPT.entries),
    decisions: decisions.slice(-KEPT.entries),
    earlier: { outcomes: leftOut(outcomes), decisions: leftOut(decisions) },
    last_words: progress.lastWords,
    under_way: [...progress.underWay.values()].sort((a, b) => a.seq - b.seq),
  };
}

/** The tasks that this one carries on from, and then itself. */
async function attemptsUpTo(team: TeamStore, id: string): Promise<string[]> {
  const { carries_on, retry_of } = await team.log.spec(id);
  return [...(carries_on && retry_of ? await attemptsUpTo(team, retry_of) : []), id];
}

class Progress {
  readonly outcomes: Outcome[] = [];
  readonly decisions: Decision[] = [];
  /** The descendants that have asked a person. */
  readonly askers = new Set<string>();
  /** By "turn", "call", or a child's id. */
  readonly underWay = new Map<string, TaskEvent>();
  lastWords?: string;

  readonly #questions = new Map<string, string>();
  #pipeline?: PipelineDefinition;
  #round = 1;
  #structured = false;
  #steps: PlanStep[] = [];
  #jobs: JobStates = new Map();
  /** Of the plan as a whole, which is all that is known if one agent carries it out. */
  #status: PlanProgress['status'] = 'due';

  get plan(): PlanProgress[] {
    return this.#steps.map(({ id, goal }) => {
      const { status, child_id } = this.#jobs.get(id) ?? {};
      const unsplit = this.#jobs.size === 0 ? this.#status : 'due';
      return { id, goal: headline(goal, KEPT.line), status: status ?? unsplit, task_id: child_id };
    });
  }

  add(event: TaskEvent): void {
    this.addAnswer(event);
    if (isLastEvent(event)) {
      this.underWay.clear();
      if (this.#status === 'running')
        this.#status = event.type === 'task.failed' ? 'failed' : 'due';
    }
    switch (event.type) {
      case 'task.created':
        this.#begin(event);
        break;
      case 'task.progress':
        this.#round = event.round;
        if (this.#status !== 'done' && this.#carriesOutPlan(event.step)) this.#status = 'running';
        break;
      case 'step.finished':
        this.#finishStep(event);
        break;
      case 'agent.prompted': {
        const { text, told, logs, ...rest } = event;
        this.#structured = Boolean(event.format);
        this.underWay.set('turn', { ...rest, text: '' });
        break;
      }
      case 'message.completed':
        this.underWay.delete('call');
        if (!this.#structured)
          this.lastWords = clip(textOf(event.content).trim(), KEPT.summary) || this.lastWords;
        break;
      case 'tool.started':
        this.underWay.set('call', {
          ...event,
          title: headline(event.title, KEPT.line),
          intent: undefined,
        });
        break;
      case 'tool.waiting':
      case 'agent.waiting':
      case 'model.failed':
        this.underWay.set('call', event);
        break;
      case 'tool.executed':
        this.underWay.delete('call');
        break;
      case 'child.started':
        this.underWay.set(event.child_id, event);
        if (this.#status === 'running') this.#jobs = afterStart(this.#jobs, event);
        break;
      case 'child.finished':
        this.underWay.delete(event.child_id);
        this.#jobs = afterEnd(this.#jobs, event);
        break;
      case 'child.waiting':
        this.askers.add(event.child_id);
    }
  }

  addAnswer(event: TaskEvent): void {
    if (event.type === 'human.approval.required')
      this.#questions.set(event.approval_id, event.title);
    if (event.type !== 'human.approval.resolved') return;
    const { decision, by, note, time, approval_id } = event;
    const title = headline(this.#questions.get(approval_id) ?? '', KEPT.line);
    this.decisions.push({ decision, title, by, note: note && clip(note, KEPT.summary), time });
  }

  #begin({ pipeline, retry_of, user, note, time }: EventOf<'task.created'>): void {
    this.#pipeline = pipeline;
    this.#jobs = forgiven(this.#jobs);
    if (this.#status !== 'done') this.#status = 'due';
    if (!retry_of) return;
    const title = `Task ${shortId(retry_of)}`;
    this.decisions.push({
      decision: 'retried',
      title,
      by: user,
      note: note && clip(note, KEPT.summary),
      time,
    });
  }

  #finishStep({ step, outcome, summary, plan, time }: EventOf<'step.finished'>): void {
    this.underWay.delete('turn');
    if (this.#status === 'running') this.#status = outcome === 'done' ? 'done' : 'failed';
    if (plan) [this.#steps, this.#jobs, this.#status] = [plan, new Map(), 'due'];
    // A branch only chooses a way.
    if (this.#pipeline && 'when' in (stepNamed(this.#pipeline, step) ?? {})) return;
    this.outcomes.push({
      step,
      round: this.#round,
      outcome,
      summary: clip(summary, KEPT.summary),
      time,
    });
  }

  #carriesOutPlan(step: string): boolean {
    return this.#pipeline !== undefined && carriesOutPlan(stepNamed(this.#pipeline, step));
  }
}
