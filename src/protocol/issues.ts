import type * as z from 'zod';

export interface Problem {
  path: PropertyKey[];
  message: string;
}

export type SchemaProblem = Problem & { issue: z.core.$ZodIssue };

/** Flattens a failed parse. Of a union's branches, only the one that fits best is reported. */
export function problemsOf(issues: readonly z.core.$ZodIssue[]): SchemaProblem[] {
  return issues.flatMap((issue): SchemaProblem[] => {
    const below = (inner: readonly z.core.$ZodIssue[]) =>
      problemsOf(inner).map((problem) => ({ ...problem, path: [...issue.path, ...problem.path] }));

    if (issue.code === 'invalid_key') return below(issue.issues);
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...issue.path, key], message: UNKNOWN_KEY, issue }));
    }
    if (issue.code === 'invalid_union' && issue.errors.length > 0) {
      const [best] = issue.errors.filter(hasRightType).sort((a, b) => a.length - b.length);
      if (best) return below(best);
      const types = issue.errors
        .flat()
        .flatMap((each) => ('expected' in each ? each.expected : []));
      return [{ path: issue.path, message: `expected ${[...new Set(types)].join(' or ')}`, issue }];
    }
    return [{ path: issue.path, message: issue.message, issue }];
  });
}

export const UNKNOWN_KEY = 'unknown key';

function hasRightType(branch: readonly z.core.$ZodIssue[]): boolean {
  return !branch.some((issue) => issue.code === 'invalid_type' && issue.path.length === 0);
}

export function describeProblem({ path, message }: Omit<Problem, 'issue'>): string {
  return path.length > 0 ? `${path.join('.')}: ${message}` : message;
}

export function describeIssues(error: z.ZodError): string {
  return problemsOf(error.issues).slice(0, 10).map(describeProblem).join('; ');
}
