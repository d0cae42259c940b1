import { renameSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import type { LocalHome, ServerAddress } from '../protocol/local-home.ts';
import type { Store } from '../store/store.ts';

/** A laptop is a team of one. */
const LOCAL_TEAM = 'local';

/** No user can give a token this name. */
export const LOCAL_TOKEN = '(terminal)';

/** Tells this machine's clients where the server is, with a token that lasts as long as it runs. */
export async function publishAddress(
  home: LocalHome,
  store: Store,
  url: string,
): Promise<ServerAddress> {
  const { tokens } = store.team(LOCAL_TEAM);
  for (const old of await tokens.list()) {
    if (old.name === LOCAL_TOKEN) await tokens.revoke(old, userName());
  }
  const { token } = await tokens.create(userName(), LOCAL_TOKEN, 'executor');
  const address = { pid: process.pid, url, token };
  const draft = `${home.addressFile}.new`;
  writeFileSync(draft, JSON.stringify(address), { mode: 0o600 });
  renameSync(draft, home.addressFile);
  return address;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no name.
    return `uid-${process.getuid?.()}`;
  }
}
