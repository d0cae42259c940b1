import { spawnSync } from 'node:child_process';
import { AgencyError, messageOf } from '../../protocol/errors.ts';

export interface Invocation {
  input?: string | Buffer;
  /** For what may run the user's hooks, or ask for a password. */
  loud?: boolean;
}

/** The user's own git, with their config, hooks and keys. The server never runs it. */
export class Repository {
  constructor(
    readonly top: string,
    private readonly env: Record<string, string> = {},
  ) {}

  static around(folder: string): Repository {
    const top = new Repository(folder).ask(['rev-parse', '--show-toplevel']);
    if (!top) throw new AgencyError('invalid', `${folder} is not in a git repository.`);
    return new Repository(top);
  }

  withIndex(file: string): Repository {
    return new Repository(this.top, { GIT_INDEX_FILE: file });
  }

  bytes(args: string[], { input, loud }: Invocation = {}): Buffer {
    const { status, error, stdout, stderr } = spawnSync('git', args, {
      cwd: this.top,
      env: { ...process.env, ...this.env },
      input,
      stdio: loud ? ['inherit', 2, 2] : 'pipe',
      maxBuffer: Infinity,
    });
    if (status === 0) return stdout ?? Buffer.alloc(0);
    throw new Error(`git ${args[0]} failed. ${error ? messageOf(error) : (stderr ?? '')}`.trim());
  }

  run(args: string[], invocation?: Invocation): string {
    return String(this.bytes(args, invocation)).replace(/\n$/, '');
  }

  /** For questions that git answers with a failure when there is nothing to tell. */
  ask(args: string[], invocation?: Invocation): string | undefined {
    try {
      return this.run(args, invocation);
    } catch {
      return undefined;
    }
  }

  commitOf(revision: string): string | undefined {
    return this.ask([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${revision}^{commit}`,
    ]);
  }
}
