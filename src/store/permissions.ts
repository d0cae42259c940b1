import type { Grant } from '../protocol/methods.ts';
import type { AuditTrail } from './audit-trail.ts';
import { newId } from './hashes.ts';
import { onlyMatch, startsWith } from './prefixes.ts';
import type { Database } from './tables.ts';

/** What a team's people have allowed for a project: patterns that no longer ask, and its config. */
export class Permissions {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly audit: AuditTrail,
    private readonly now: () => number,
  ) {}

  async grant(project: string, patterns: readonly string[], user: string): Promise<void> {
    const created_at = new Date(this.now()).toISOString();
    await this.audit.recorded('grant.create', user, { project, patterns }, async (transaction) => {
      for (const pattern of patterns) {
        await transaction
          .insertInto('grants')
          .values({
            team_id: this.teamId,
            id: newId(),
            project,
            pattern,
            user_id: user,
            created_at,
          })
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      }
    });
  }

  async patterns(project: string): Promise<Set<string>> {
    const grants = await this.#grants().where('project', '=', project).execute();
    return new Set(grants.map(({ pattern }) => pattern));
  }

  grants(): Promise<Grant[]> {
    return this.#grants().orderBy('project').orderBy('created_at').execute();
  }

  async revoke(idPrefix: string, user: string): Promise<Grant> {
    const rows = await this.#grants().where(startsWith('id', idPrefix)).limit(2).execute();
    const grant = onlyMatch(rows, 'grant', idPrefix);
    const { grant_id, project, pattern } = grant;
    await this.audit.recorded('grant.revoke', user, { project, pattern }, (transaction) =>
      transaction.deleteFrom('grants').where('id', '=', grant_id).execute(),
    );
    return grant;
  }

  /** Trust is in these very settings, so that a pull cannot widen it. */
  trust(project: string, settings: readonly string[], user: string): Promise<void> {
    const trusted = { settings: JSON.stringify(settings) };
    return this.audit.recorded('trust.set', user, { project, settings }, (transaction) =>
      transaction
        .insertInto('trust')
        .values({ team_id: this.teamId, project, ...trusted })
        .onConflict((conflict) => conflict.columns(['team_id', 'project']).doUpdateSet(trusted))
        .execute(),
    );
  }

  async trustedSettings(project: string): Promise<string[]> {
    const row = await this.db
      .selectFrom('trust')
      .select('settings')
      .where('team_id', '=', this.teamId)
      .where('project', '=', project)
      .executeTakeFirst();
    return JSON.parse(row?.settings ?? '[]');
  }

  #grants() {
    return this.db
      .selectFrom('grants')
      .select(['id as grant_id', 'project', 'pattern', 'user_id as by', 'created_at'])
      .where('team_id', '=', this.teamId);
  }
}
