import type { Kysely } from 'kysely';
import type { Role } from '../protocol/roles.ts';
import type { Status } from '../protocol/task.ts';

export const USAGE_SUMS = [
  'calls',
  'unpriced_calls',
  'duration_ms',
  'input_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'output_tokens',
  'cost_usd',
] as const;

export interface Tables {
  events: { team_id: string; task_id: string; seq: number; body: string };
  /** A projection of `events`, written in the same transaction. */
  tasks: {
    team_id: string;
    id: string;
    status: Status;
    idempotency_key: string | null;
    root_id: string;
    subject_id: string | null;
    job_kind: string | null;
    last_seq: number;
    claim: number;
    created_at: string;
    record: string;
  };
  /** A projection of the `model.called` events, by day in UTC. `cost_usd` lacks the unpriced calls. */
  usage: Record<'team_id' | 'day' | 'user_id' | 'agent' | 'model', string> &
    Record<(typeof USAGE_SUMS)[number], number>;
  /** `project` and `user_id` are those of the entry's task. */
  session_log: Record<
    'team_id' | 'session_id' | 'project' | 'user_id' | 'time' | 'body',
    string
  > & {
    seq: number;
  };
  /** `text` is JSON here and in `answers`, since a database's text ends at a NUL. */
  notes: Record<'team_id' | 'id' | 'project' | 'text' | 'user_id' | 'created_at', string> & {
    place: number;
  };
  answers: Record<'team_id' | 'key' | 'task_id' | 'text' | 'created_at' | 'expires_at', string>;
  blobs: {
    team_id: string;
    hash: string;
    /** When a change set last needed it. At 0 only snapshots do, and it can be evicted. */
    kept: number;
    /** The bytes that it takes of the snapshots' quota. */
    charge: number;
    content: Uint8Array | ArrayBuffer;
  };
  /** The snapshots that must not be evicted. */
  holds: { team_id: string; owner: string; snapshot: string };
  /** `content` is JSON. `task_id` repeats it, for the index. */
  audit: { team_id: string; seq: number; hash: string; task_id: string | null; content: string };
  grants: {
    team_id: string;
    id: string;
    project: string;
    pattern: string;
    user_id: string;
    created_at: string;
  };
  trust: { team_id: string; project: string; settings: string };
  tokens: {
    team_id: string;
    id: string;
    secret_hash: string;
    user_id: string;
    name: string;
    role: Role;
    created_at: string;
  };
}

export type Database = Kysely<Tables>;
