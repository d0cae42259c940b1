import { AgencyError } from '../protocol/errors.ts';
import type { SessionEntry, SessionSummary } from '../protocol/sessions.ts';
import { headline, shortId } from '../protocol/text.ts';
import { compiledOnce } from './compiled.ts';
import { onlyMatch, startsWith } from './prefixes.ts';
import type { Database, Tables } from './tables.ts';

const TITLE_LENGTH = 200;

/** If it tells of a task's event, it commits together with that. */
export interface SessionAppend {
  session_id: string;
  project: string;
  user: string;
  entry: SessionEntry;
  /** The version that its writer saw, if that matters. */
  seen?: number;
}

const addEntry = compiledOnce((db, row: Omit<Tables['session_log'], 'seq'>) =>
  db
    .insertInto('session_log')
    .values({
      ...row,
      seq: db
        .selectFrom('session_log')
        .select((log) => log(log.fn.coalesce(log.fn.max('seq'), log.lit(0)), '+', 1).as('next'))
        .where('team_id', '=', row.team_id)
        .where('session_id', '=', row.session_id),
    })
    .returning('seq'),
);

/** A team's append-only session logs. */
export class Sessions {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
  ) {}

  async append(append: SessionAppend, time: string, transaction = this.db): Promise<void> {
    const { session_id, project, user: user_id, entry, seen } = append;
    const body = JSON.stringify(entry);
    const row = { team_id: this.teamId, session_id, project, user_id, time, body };
    const [{ seq = 1 } = {}] = (await transaction.executeQuery(addEntry(this.db, row))).rows;
    if (seen === undefined || seen === seq - 1) return;
    const versions = `session ${shortId(session_id)} is at version ${seq - 1}, and you saw ${seen}`;
    throw new AgencyError('conflict', `The context has changed, refresh: ${versions}.`);
  }

  /** The whole id that starts so. */
  async find(idPrefix: string): Promise<string> {
    const firsts = this.#log().select('session_id').where('seq', '=', 1);
    const rows = await firsts.where(startsWith('session_id', idPrefix)).limit(2).execute();
    return onlyMatch(rows, 'session', idPrefix).session_id;
  }

  async read(sessionId: string): Promise<SessionEntry[]> {
    const query = this.#log().select('body').where('session_id', '=', sessionId).orderBy('seq');
    return (await query.execute()).map(({ body }) => JSON.parse(body));
  }

  /** Those with an entry that fits `filter`, by the time of the last such. */
  async newest(limit: number, filter: { project?: string; user?: string }) {
    const { project, user } = filter;
    const rows = await this.#log()
      .select('session_id')
      .$if(project !== undefined, (query) => query.where('project', '=', project ?? ''))
      .$if(user !== undefined, (query) => query.where('user_id', '=', user ?? ''))
      .groupBy('session_id')
      .orderBy(({ fn }) => fn.max('time'), 'desc')
      .limit(limit)
      .execute();
    return Promise.all(rows.map(({ session_id }) => this.summary(session_id)));
  }

  async summary(session_id: string): Promise<SessionSummary> {
    const end = (direction: 'asc' | 'desc') =>
      this.#log()
        .select(['seq', 'project', 'time', 'body'])
        .where('session_id', '=', session_id)
        .orderBy('seq', direction)
        .limit(1)
        .executeTakeFirstOrThrow();
    const title = headline(JSON.parse((await end('asc')).body).text, TITLE_LENGTH);
    const { seq: version, project, time: updated_at } = await end('desc');
    return { session_id, version, title, project, updated_at };
  }

  #log() {
    return this.db.selectFrom('session_log').where('team_id', '=', this.teamId);
  }
}
