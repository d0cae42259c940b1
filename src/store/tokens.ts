import type { TokenInfo } from '../protocol/methods.ts';
import type { Role } from '../protocol/roles.ts';
import type { AuditTrail } from './audit-trail.ts';
import { newId, sha256 } from './hashes.ts';
import { onlyMatch, startsWith } from './prefixes.ts';
import type { Database } from './tables.ts';

/** Who a request comes from. */
export interface Caller {
  teamId: string;
  user: string;
  role: Role;
  tokenId: string;
}

/** A team's tokens. Only their hashes are stored. */
export class Tokens {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly audit: AuditTrail,
    private readonly now: () => number,
  ) {}

  async create(user: string, name: string, role: Role): Promise<TokenInfo & { token: string }> {
    const token = `agency_${newId(32)}`;
    const id = newId();
    const created_at = new Date(this.now()).toISOString();
    const row = { id, secret_hash: sha256(token), user_id: user, name, role, created_at };
    await this.audit.recorded('token.create', user, { token_id: id, name, role }, (transaction) =>
      transaction
        .insertInto('tokens')
        .values({ team_id: this.teamId, ...row })
        .execute(),
    );
    return { token, token_id: id, name, role, created_at };
  }

  list(): Promise<TokenInfo[]> {
    return this.#tokens().orderBy('created_at').execute();
  }

  async get(idPrefix: string): Promise<TokenInfo> {
    const rows = await this.#tokens().where(startsWith('id', idPrefix)).limit(2).execute();
    return onlyMatch(rows, 'token', idPrefix);
  }

  revoke({ token_id, name }: TokenInfo, user: string): Promise<void> {
    return this.audit.recorded('token.revoke', user, { token_id, name }, (transaction) =>
      transaction
        .deleteFrom('tokens')
        .where('team_id', '=', this.teamId)
        .where('id', '=', token_id)
        .execute(),
    );
  }

  #tokens() {
    return this.db
      .selectFrom('tokens')
      .select(['id as token_id', 'name', 'role', 'created_at'])
      .where('team_id', '=', this.teamId);
  }
}
