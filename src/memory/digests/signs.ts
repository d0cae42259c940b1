export const FAILURE_WORD =
  /\bnot ok\b|\bfail(?:ed|ure|ing|s)?\b|(?:error|exception)\b|\bpanic|\bfatal\b|\bassert|traceback|segmentation fault|^E {2}|[✖✗✘✕×●❌]/i;
export const PASS = /^\s*(?:ok\b|[✓✔√]|# Subtest:|(?:--- )?PASS\b|=== RUN)|\bPASSED\b|\.\.\. ok$/;
const NO_FAILURES =
  /\b0 (?:fail|error)\w*|\b(?:fail|error)\w*[:= ]+0\b|\b(?:without|no) (?:error|failure)/gi;

/** A logger's mark of trouble, near the start of its line. */
export const LOG_LEVEL = /^(?:\S+\s+){0,4}\W?(?:ERROR|FATAL|CRITICAL|SEVERE)\b/;

/** How a program dies. */
export const CRASH =
  /^(?:panic: |fatal error: |Bail out!|INTERNALERROR|FATAL ERROR: |Killed$|Terminated$)|Segmentation fault|\(core dumped\)|Fatal Python error|has overflowed its stack|ERROR: \w+Sanitizer|^ +process didn't exit successfully: .*\(signal: /;

/** How CI says that a step has failed. */
export const FAILED_STEP =
  /^(?:The command |").*(?:exited with [1-9]\d*\.|failed and exited with \d+ during .*)$|^##\[error\](?:.* exit(?:ed with)? code|The operation was canceled|The job )|^ERROR: Job failed|^Exited with code (?:exit status )?[1-9]|^ERROR: script returned exit code|^No output has been received in the last|^The job exceeded the maximum/;

/** How compilers and build tools say that they failed. */
export const FAILED_BUILD =
  /^\S+: (?:fatal )?error\b|^error(?:\[E\d+\]|:) |^npm (?:ERR!|error) |^g?make(?:\[\d+\])?: \*\*\* |BUILD FAIL|^\[ERROR\] Failed to execute|^##\[error\]|^Finished: (?:FAILURE|ABORTED)$|^Done\. Your build exited with [1-9]|ELIFECYCLE|: command not found$/;

export const EXCEPTION =
  /^\s*Traceback \(most recent call last\)|^thread '.*panicked at |^ ?Exception (?:in thread|during run)|^(?:Uncaught |[\w.]+\.)?(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: /;

/** How test runners mark a failed case, or count such. */
export const FAILED_CASE =
  /^\s*(?:not ok \d(?!.*# (?:TODO|SKIP))|(?:--- )?FAIL(?:ED)?(?:[:\s]|$)|[✖✗✘✕×❌] )|^E {3}|\.\.\. FAILED$|\b[1-9]\d* (?:failed|failing)(?:$|[,;]| in \d| \|)/;

/** What can fail a run whose cases all passed: an interruption, a bad argument, a threshold. */
export const DOUBT =
  /^ERROR: |^!{3,} \S.* !{3,}$|\bthreshold\b.*\bnot met\b|\btoo many warnings\b|^Command failed|^error Command failed/;

const OTHER_SIGNS =
  /^\s*File "[^"]+", line \d+, in |^\s+at \S.*(?::\d+:\d+\)?|\.\w+:\d+\)|:line \d+)$|^\s+from \S+:\d+:in |^#\d+ \S+\(\d+\): |^\[ERROR\] |^ERROR: /;

const FAILED_RUN = [CRASH, FAILED_STEP, FAILED_BUILD, EXCEPTION, FAILED_CASE, OTHER_SIGNS];

/** Whether a failed run prints such a line. Prose that speaks of failures has none. */
export function showsFailedRun(line: string): boolean {
  return FAILED_RUN.some((sign) => sign.test(line));
}

/** A count of none tells of no failure. */
export function withoutZeros(line: string): string {
  return line.replace(NO_FAILURES, '');
}

/** Whether a line speaks of a failure at all. */
export function isFailure(line: string): boolean {
  const speaks = (text: string) => FAILURE_WORD.test(text) || text.includes('FAIL');
  return speaks(line) && !PASS.test(line) && speaks(withoutZeros(line));
}

/** What is the same in lines that differ only in their numbers. */
export function shapeOf(line: string): string {
  return line.replace(/\b[\da-f]{7,}\b|\d+/g, '0');
}
