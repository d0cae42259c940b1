/** What `agency digest --json` prints. */
export interface LogDigest {
  /** The tools whose output was found, or else `ci`, `diff` or `log`. */
  kind: string;
  verdict: 'passed' | 'failed' | 'unknown';
  /** `place` is in the project, and `line` in the log. */
  failures: { name: string; message: string; place?: string; line: number }[];
  text: string;
}
