import { FAILED_STEP } from './signs.ts';

/** What Travis, GitHub Actions, Azure and GitLab write for their own viewers. */
export const CI_MARK =
  /travis_(?:fold|time):\S+$|^(?:section_(?:start|end):\d|##\[(?:endgroup|section)\])/;
const STEP_START = /^(?:\$ \S|##\[group\]Run |##\[section\]Starting: |\[Pipeline\] (?:sh|bat)$)/;
const PASSED_STEP = /^(?:The command |").*exited with 0\.$/;
const CI_SIGNS = [
  CI_MARK,
  PASSED_STEP,
  FAILED_STEP,
  /^##\[group\]|^Running with gitlab-runner|^\[Pipeline\] /,
];

export interface Step {
  first: number;
  last: number;
}

export function isCiLog(lines: readonly string[]): boolean {
  return lines.some((line) => CI_SIGNS.some((sign) => sign.test(line)));
}

/** Each step that CI says has failed. With none, all of the log. */
export function failedSteps(lines: readonly string[]): Step[] {
  const steps: Step[] = [];
  let [first, starts] = [0, [] as number[]];
  for (const [index, line] of lines.entries()) {
    if (STEP_START.test(line)) starts.push(index);
    const failed = FAILED_STEP.test(line);
    if (!failed && !PASSED_STEP.test(line)) continue;
    // A step may echo commands of its own, so one that is named is looked for.
    const command = /^The command "([^"]{1,30})/.exec(line)?.[1];
    const start = starts.findLast((at) => !command || lines[at]?.startsWith(`$ ${command}`));
    if (failed) steps.push({ first: start ?? first, last: index });
    [first, starts] = [index + 1, []];
  }
  return steps.length > 0 ? steps : [{ first: 0, last: lines.findLastIndex(Boolean) }];
}
