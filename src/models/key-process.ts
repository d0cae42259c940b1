import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import * as z from 'zod';
import type { Key } from './credentials.ts';

const TIME_LIMIT_MS = 30_000;
const MAX_OUTPUT = 64 * 1024;
const NOT_FOUND = 127;

/** The command runs outside the sandbox, so it is never sought where a task could write. */
const PATH = '/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/snap/bin:/run/current-system/sw/bin';
/** What it takes to reach the user's keychain and the network. No key is among them. */
const INHERITED = /^(HOME|USER|LANG|TMPDIR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|NO)_PROXY)$/i;

const Token = z.string().regex(/^[!-~]+$/);

/** As `aws configure export-credentials` and any `credential_process` print them. */
const AwsKeys = z.object({
  AccessKeyId: Token,
  SecretAccessKey: Token,
  SessionToken: Token.nullish(),
  Expiration: z.string().nullish(),
});

/** An error says what the command did, but quotes nothing that it printed. */
export async function runKeyCommand(command: string): Promise<Key & { expiresAt?: number }> {
  const output = (await outputOf(command)).trim();
  if (!output.startsWith('{') && Token.safeParse(output).success) return { secret: output };
  try {
    const keys = AwsKeys.parse(JSON.parse(output));
    return {
      id: keys.AccessKeyId,
      secret: keys.SecretAccessKey,
      session: keys.SessionToken ?? undefined,
      expiresAt: Date.parse(keys.Expiration ?? '') || undefined,
    };
  } catch {
    throw new Error('must print the key alone, or AWS credentials as JSON.');
  }
}

function outputOf(command: string): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return new Promise((resolve, reject) => {
    const child = spawn('/bin/sh', ['-c', command], {
      cwd: homedir(),
      env: { ...Object.fromEntries(inherited), PATH },
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
    });
    const stop = (reason: string) => {
      reject(new Error(reason));
      clearTimeout(timer);
      child.stdout.destroy();
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    };
    const timer = setTimeout(stop, TIME_LIMIT_MS, `did not end in ${TIME_LIMIT_MS / 1000} s.`);

    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MAX_OUTPUT) stop('printed too much to be a key.');
    });
    child.on('error', (error) => stop(`did not start: ${error.message}`));
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(output);
      else if (code === NOT_FOUND)
        reject(new Error("was not found. Give the program's full path."));
      else reject(new Error(`ended with ${code ?? signal}. Run it in a terminal to see why.`));
    });
  });
}
