// The labelled queries and issues that search is scored on. docs/ranking.md has the method.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const SEMBLE = '49bd6e216d7f';
const LOCAGENT = 'a5e28dd996f2';
const ISSUES = 'evaluation/loc_output/locagent/claude_3-5/loc_outputs.jsonl';
const QUERIED = {
  tuning: ['fastapi', 'flask', 'requests', 'express', 'zod', 'gin', 'gson', 'tokio'],
  'held-out': ['aiohttp', 'trpc', 'cobra', 'serde'],
};
const WITH_ISSUES = ['astropy', 'flask', 'pytest', 'requests', 'sympy'];

export const git = (clone, args, input) =>
  execFileSync('git', ['-C', clone, ...args], { input, maxBuffer: 2 ** 31 });

const gainAt = (rank) => 1 / Math.log2(rank + 2);
const sum = (values) => values.reduce((a, b) => a + b, 0);

function ndcg(hits, targets) {
  const covers = (hit, { path, start_line = 0, end_line = Infinity }) =>
    hit.path === path && hit.end >= start_line && hit.start <= end_line;
  const ranks = targets.map((target) => hits.slice(0, 10).findIndex((hit) => covers(hit, target)));
  const found = [...new Set(ranks)].filter((rank) => rank >= 0);
  return sum(found.map(gainAt)) / sum(targets.slice(0, 10).map((_, rank) => gainAt(rank)));
}

/** Each case is a folder at a commit, with queries that score their own hits from 0 to 1. */
export function queryCases(clones, half) {
  const read = (path) => JSON.parse(git(join(clones, 'semble'), ['show', `${SEMBLE}:${path}`]));
  const pinned = read('benchmarks/repos.json');
  return QUERIED[half].map((name) => {
    const { revision, benchmark_root } = pinned.find((each) => each.name === name);
    const labels = read(`benchmarks/annotations/${name}.json`);
    const queries = labels.map(({ query, relevant, secondary = [] }) => {
      const targets = [...relevant, ...secondary].map((each) =>
        each.path ? each : { path: each },
      );
      return { text: query, limit: 10, targets, score: (hits) => ndcg(hits, targets) };
    });
    return { name, revision, root: benchmark_root ? `${benchmark_root}/` : '', queries };
  });
}

/** In the order of their ids, the issues go to the two halves by turns. */
export function issueCases(clones, half) {
  return String(git(join(clones, 'LocAgent'), ['show', `${LOCAGENT}:${ISSUES}`]))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ instance_id, meta_data }) => ({ id: instance_id, ...meta_data }))
    .filter(({ repo }) => WITH_ISSUES.includes(repo.split('/')[1]))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .filter((_, at) => at % 2 === (half === 'tuning' ? 0 : 1))
    .map(({ repo, base_commit, problem_statement, gt_file_changes }) => {
      const targets = gt_file_changes.map(({ file }) => ({ path: file }));
      const score = (hits) => {
        const firstFive = [...new Set(hits.map(({ path }) => path))].slice(0, 5);
        return Number(targets.every(({ path }) => firstFive.includes(path)));
      };
      const queries = [{ text: problem_statement, limit: 20, targets, score }];
      return { name: repo.split('/')[1], revision: base_commit, root: '', queries };
    });
}
