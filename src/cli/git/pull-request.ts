import { spawnSync } from 'node:child_process';
import { AgencyError, codeOf } from '../../protocol/errors.ts';
import { commitOnBranch, type Draft } from './commit.ts';
import type { Repository } from './repository.ts';

export interface Proposal {
  title: string;
  /** The line by which the task's commit is known. */
  trailer: string;
  body: string;
  branch: string;
  /** Whether the user chose that name. */
  named: boolean;
  base?: string;
}

/** Pushes the hunks as one commit on what the remote has, and opens a request if its tool is there. */
export function propose(repository: Repository, draft: Draft, proposal: Proposal) {
  const { title, trailer, body, named } = proposal;
  const { remote, base } = targetOf(repository, proposal.base);
  const start = `refs/remotes/${remote}/${base}`;
  // An earlier try, or `agency commit`, may have made just this commit.
  const isReady = (name: string) => {
    const log = repository.ask(['log', '--format=%B%x00', `${start}..refs/heads/${name}`, '--']);
    return log?.split('\0').length === 2 && log.includes(trailer);
  };
  const taken = repository.commitOf(`refs/heads/${proposal.branch}`) && !isReady(proposal.branch);
  const branch = taken && !named ? `${proposal.branch}-pr` : proposal.branch;
  if (!isReady(branch)) commitOnBranch(repository, draft, { branch, base: start });
  repository.run(['push', '--set-upstream', '--', remote, branch], { loud: true });

  const [tool, ...args] = /gitlab/i.test(repository.run(['remote', 'get-url', '--', remote]))
    ? [
        'glab',
        'mr',
        'create',
        '--yes',
        `--source-branch=${branch}`,
        `--target-branch=${base}`,
        `--description=${body}`,
      ]
    : ['gh', 'pr', 'create', `--head=${branch}`, `--base=${base}`, `--body=${body}`];
  const { status, stdout, error } = spawnSync(tool as string, [...args, `--title=${title}`], {
    cwd: repository.top,
    stdio: ['inherit', 'pipe', 'inherit'],
  });
  if (status !== 0 && codeOf(error) !== 'ENOENT') {
    throw new Error(`${branch} is pushed, but ${tool} could not open the request.`);
  }
  const url = status === 0 ? (/https?:\/\/\S+/.exec(String(stdout))?.[0] ?? '') : undefined;
  return { commit: repository.commitOf(`refs/heads/${branch}`), remote, branch, base, tool, url };
}

/** The current branch's upstream, else the remote's own default. */
function targetOf(repository: Repository, asked?: string): { remote: string; base: string } {
  const current = repository.branch();
  const setting = (name: string) => repository.ask(['config', `branch.${current}.${name}`]);
  const remotes = repository.run(['remote']).split('\n').filter(Boolean);
  const remote = [setting('remote'), 'origin', remotes[0]].find(
    (name) => name && remotes.includes(name),
  );
  if (!remote)
    throw new AgencyError('invalid', 'The repository has no remote. Use `agency commit`.');

  const usual = repository.ask(['symbolic-ref', '--short', `refs/remotes/${remote}/HEAD`]);
  const candidates = asked
    ? [asked]
    : [
        setting('merge')?.replace('refs/heads/', ''),
        current,
        usual?.slice(remote.length + 1),
        'main',
        'master',
      ];
  const base = candidates.find(
    (name) => name && repository.commitOf(`refs/remotes/${remote}/${name}`),
  );
  if (base) return { remote, base };
  const fault = asked ? `${remote} has no branch ${asked}.` : 'The base branch is not clear.';
  throw new AgencyError('invalid', `${fault} Name one with --base, after \`git fetch\`.`);
}
