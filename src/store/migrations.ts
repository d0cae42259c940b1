import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import { type Migration, Migrator } from 'kysely/migration';
import { AgencyError } from '../protocol/errors.ts';
import type { Database } from './tables.ts';

const required = (column: ColumnDefinitionBuilder) => column.notNull();

/** Applied in the order of their names. A released migration never changes. */
const MIGRATIONS: Record<string, Migration> = {
  '0001-task-log': {
    async up({ schema }: Kysely<unknown>) {
      const teamTable = (name: string) =>
        schema.createTable(name).addColumn('team_id', 'text', required);

      await teamTable('tasks')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .addColumn('status', 'text', required)
        .addColumn('idempotency_key', 'text')
        .addColumn('root_id', 'text', required)
        .addColumn('subject_id', 'text')
        .addColumn('job_kind', 'text')
        .addColumn('last_seq', 'integer', required)
        .addColumn('claim', 'integer', required)
        .addColumn('created_at', 'text', required)
        .addColumn('record', 'text', required)
        .addUniqueConstraint('tasks_by_key', ['team_id', 'idempotency_key'])
        .execute();
      await schema.createIndex('tasks_by_age').on('tasks').column('created_at').execute();
      await schema.createIndex('tasks_by_status').on('tasks').column('status').execute();
      await schema.createIndex('tasks_by_subject').on('tasks').column('subject_id').execute();
      await schema.createIndex('tasks_by_root').on('tasks').column('root_id').execute();
      await schema
        .createIndex('tasks_by_job')
        .on('tasks')
        .columns(['team_id', 'job_kind', 'created_at'])
        .execute();

      await teamTable('usage')
        .addColumn('day', 'text', required)
        .addColumn('user_id', 'text', required)
        .addColumn('agent', 'text', required)
        .addColumn('model', 'text', required)
        .addColumn('calls', 'integer', required)
        .addColumn('unpriced_calls', 'integer', required)
        .addColumn('duration_ms', 'bigint', required)
        .addColumn('input_tokens', 'bigint', required)
        .addColumn('cache_read_tokens', 'bigint', required)
        .addColumn('cache_write_tokens', 'bigint', required)
        .addColumn('output_tokens', 'bigint', required)
        .addColumn('cost_usd', 'double precision', required)
        .addPrimaryKeyConstraint('usage_by_day', ['team_id', 'day', 'user_id', 'agent', 'model'])
        .execute();

      await teamTable('events')
        .addColumn('task_id', 'text', required)
        .addColumn('seq', 'integer', required)
        .addColumn('body', 'text', required)
        .addPrimaryKeyConstraint('events_in_order', ['task_id', 'seq'])
        .execute();

      await teamTable('session_log')
        .addColumn('session_id', 'text', required)
        .addColumn('seq', 'integer', required)
        .addColumn('project', 'text', required)
        .addColumn('user_id', 'text', required)
        .addColumn('time', 'text', required)
        .addColumn('body', 'text', required)
        .addPrimaryKeyConstraint('sessions_in_order', ['team_id', 'session_id', 'seq'])
        .execute();

      await teamTable('notes')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .addColumn('project', 'text', required)
        .addColumn('place', 'integer', required)
        .addColumn('text', 'text', required)
        .addColumn('user_id', 'text', required)
        .addColumn('created_at', 'text', required)
        .execute();

      await teamTable('answers')
        .addColumn('key', 'text', required)
        .addColumn('task_id', 'text', required)
        .addColumn('text', 'text', required)
        .addColumn('created_at', 'text', required)
        .addColumn('expires_at', 'text', required)
        .addPrimaryKeyConstraint('answers_by_key', ['team_id', 'key'])
        .execute();

      await teamTable('blobs')
        .addColumn('hash', 'text', required)
        .addColumn('kept', 'bigint', required)
        .addColumn('charge', 'integer', required)
        .addColumn('content', 'bytea', required)
        .addPrimaryKeyConstraint('blobs_by_hash', ['team_id', 'hash'])
        .execute();
      await schema.createIndex('blobs_by_use').on('blobs').columns(['kept', 'charge']).execute();

      await teamTable('holds')
        .addColumn('owner', 'text', required)
        .addColumn('snapshot', 'text', required)
        .addPrimaryKeyConstraint('holds_by_owner', ['team_id', 'owner'])
        .execute();

      await teamTable('audit')
        .addColumn('seq', 'integer', required)
        .addColumn('hash', 'text', required)
        .addColumn('task_id', 'text')
        .addColumn('content', 'text', required)
        .addPrimaryKeyConstraint('audit_in_order', ['team_id', 'seq'])
        .execute();
      await schema
        .createIndex('audit_by_task')
        .on('audit')
        .columns(['team_id', 'task_id', 'seq'])
        .execute();

      await teamTable('grants')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .addColumn('project', 'text', required)
        .addColumn('pattern', 'text', required)
        .addColumn('user_id', 'text', required)
        .addColumn('created_at', 'text', required)
        .addUniqueConstraint('grants_by_pattern', ['team_id', 'project', 'pattern'])
        .execute();

      await teamTable('trust')
        .addColumn('project', 'text', required)
        .addColumn('settings', 'text', required)
        .addPrimaryKeyConstraint('trust_by_project', ['team_id', 'project'])
        .execute();

      await teamTable('tokens')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .addColumn('secret_hash', 'text', (column) => column.notNull().unique())
        .addColumn('user_id', 'text', required)
        .addColumn('name', 'text', required)
        .addColumn('role', 'text', required)
        .addColumn('created_at', 'text', required)
        .execute();
    },
  },
};

export async function migrate(db: Database): Promise<void> {
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  const { error } = await migrator.migrateToLatest();
  if (!error) return;
  if (String(error).includes('corrupted migrations')) {
    throw new AgencyError('config', 'A newer version of agency wrote this data. Upgrade to it.');
  }
  throw error;
}
