import { spawnSync } from 'node:child_process';
import { AgencyError, messageOf } from '../../protocol/errors.ts';

export interface Invocation {
  input?: string;
  /** An exit code that is an answer, not a failure. */
  alsoFine?: number;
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

  run(args: string[], { input, loud, alsoFine = 0 }: Invocation = {}): string {
    const { status, error, stdout, stderr } = spawnSync('git', args, {
      cwd: this.top,
      env: { ...process.env, ...this.env },
      input,
      stdio: loud ? ['inherit', 2, 2] : 'pipe',
      maxBuffer: Infinity,
    });
    if (status === 0 || status === alsoFine) return String(stdout ?? '').replace(/\n$/, '');
    const command = args.find(
      (arg, index) => !arg.startsWith('-') && !/^-c$/i.test(args[index - 1] ?? ''),
    );
    throw new Error(`git ${command} failed. ${error ? messageOf(error) : (stderr ?? '')}`.trim());
  }

  /** For questions that git answers with a failure when there is nothing to tell. */
  ask(args: string[], invocation?: Invocation): string | undefined {
    try {
      return this.run(args, invocation);
    } catch {
      return undefined;
    }
  }

  /** The mode of each path in the index. */
  entries(): Map<string, string> {
    const lines = this.run(['ls-files', '--stage', '-z']).split('\0');
    return new Map(lines.map((line) => [line.slice(line.indexOf('\t') + 1), line.slice(0, 6)]));
  }

  branch(): string | undefined {
    return this.ask(['symbolic-ref', '--short', 'HEAD']);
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
