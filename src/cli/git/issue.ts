import { spawnSync } from 'node:child_process';
import { AgencyError, codeOf, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { clip } from '../../protocol/text.ts';
import { Repository } from './repository.ts';

interface Post {
  author?: { login: string };
  body: string;
}

/** An issue with its discussion, by the user's own `gh` or `glab`. `name` is a number or a URL. */
export function readIssue(name: string, folder: string): string {
  const issue = name.trim().replace(/^#/, '');
  if (!/^\d+$|^https?:\/\//.test(issue)) {
    throw new AgencyError('invalid', `--issue takes a number or a URL, and not ${name}.`);
  }
  const origin = issue.startsWith('http') ? issue : new Repository(folder).ask(['remote', '-v']);
  const text = /gitlab/i.test(origin ?? '')
    ? run('glab', ['issue', 'view', issue, '--comments'])
    : describe(
        JSON.parse(run('gh', ['issue', 'view', issue, '--json=url,title,author,body,comments'])),
      );
  return clip(text, LIMITS.goalCharacters);
}

function describe(issue: Post & { url: string; title: string; comments: Post[] }): string {
  const posts = [issue, ...issue.comments].map(
    ({ author, body }) => `${author?.login ?? 'Someone'} wrote:\n${body}`,
  );
  return [`${issue.title} (${issue.url})`, ...posts].join('\n\n');
}

function run(tool: string, args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(tool, args, { maxBuffer: Infinity });
  if (status === 0) return String(stdout);
  const fault =
    codeOf(error) === 'ENOENT'
      ? 'it is not installed.'
      : error
        ? messageOf(error)
        : String(stderr).trim();
  throw new AgencyError(
    'invalid',
    `${tool} could not read the issue: ${fault}\nYou can pipe its text in.`,
  );
}
