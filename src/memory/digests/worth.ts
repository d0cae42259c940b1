import { isFrame } from './frames.ts';
import {
  CRASH,
  EXCEPTION,
  FAILED_BUILD,
  FAILED_CASE,
  FAILED_STEP,
  isFailure,
  LOG_LEVEL,
  PASS,
  withoutZeros,
} from './signs.ts';

/** How the tools of many languages begin to tell of one failure. */
const CASE_TITLE =
  /^\s*(?:\d+\) \S|● |_{3,} \S.* _{3,}$|---- .* ----$)|^\s*(?:Failures?|Errors?|Failed tests|Failing tests|Offenses):$|^\s*(?:not ok |(?:--- )?FAIL:|(?:FAIL|ERROR)(?::| in) \S+ ?\(|#? *Failed test|(?:Test|Assertion) Failed: |\* What went wrong|CMake Error|\*\* \(\w|rake aborted!|! \w+ Error|(?:PHP )?(?:Fatal|Parse) error)|\[FAIL\]|\*\*\* FAILED \*\*\*| > .* FAILED$/;
const COMPLAINT =
  /[:(]\d+\b.{0,12}\b(?:error|fatal)\b|(?:\berror\b|❌).{0,200}\w\.\w+[:(]\d+|^\s*\d+:\d+\s+(?:error|✖)/i;
const STRONG_WORD = /(?:error|exception|\bfatal|\bfailure)\b/i;
const TROUBLE =
  /\b(?:cannot|can't|could ?n[o']t|unable to|not found|no such|undefined|unexpected|expected|missing|invalid|denied|refused|timed? ?out|aborted|unknown|mismatch|does not|not (?:be )?\w+ed)\b/i;
const PLACE = /\w\.\w+[:(]\d+|^\s*\d+:\d+\s/;
const WARNING = /\bwarn(?:ing)?\b|deprecat/i;
const PASSED_CHECK = /\.\. ok\b|\s(?:OK|ok|PASS|done)(?: \([\d.]+ ?m?s\))?$/;
const PROGRESS =
  /^\W*(?:\[?INFO\]? )?(?:Download(?:ing|ed)|Compiling|Installing|Fetching|Collecting|Unpacking|Setting up|Selecting|Preparing|Using|Get:\d|Hit|Ign|Resolving|Requirement already|Building|Checking|Receiving|remote:)\b(?!.*(?: failed\b|\berror:))/i;
/** What build tools say after any failure. */
const EPILOGUE =
  /^npm (?:ERR!|error)|^make.*(?:Leaving|Entering) directory|^\[ERROR\]\s*(?:$|To see|Re-run|For more|\[Help|After corr|-> \[Help)|^info Visit|^Done\. Your build|^\[INFO\] .*(?:SUCCESS|SKIPPED)/;

const FRAME_WORTH = 0.25;
/** What build tools such as sbt and Maven put before each line that they pass on. */
export const TAG = /^\[[A-Za-z]{4,7}\] /;

/** How surely each sign marks the place where a log explains its failure. They add up. */
const SIGNS: [shows: (line: string) => boolean, worth: number][] = [
  [(line) => CASE_TITLE.test(line), 20],
  [(line) => COMPLAINT.test(line), 10],
  [(line) => /\bFAIL(?:ED)?\b/.test(line), 12],
  [(line) => CRASH.test(line), 10],
  [(line) => EXCEPTION.test(line.trimStart()), 4],
  [(line) => FAILED_BUILD.test(line), 5],
  [(line) => FAILED_CASE.test(line), 3],
  [(line) => LOG_LEVEL.test(line), 1.5],
  [(line) => STRONG_WORD.test(line) && isFailure(line), 0.6],
  [(line) => line.startsWith('@@ '), 1],
  [(line) => TROUBLE.test(line), 0.5],
  [isFailure, 0.4],
  [(line) => PLACE.test(line), FRAME_WORTH],
];

/** From the first, a line is taken to speak of a failure, and from the second to begin one. */
export const WORTH = { alarming: 1, grave: 5 };

export function isRoutine(line: string): boolean {
  return PASS.test(line) || PASSED_CHECK.test(line) || PROGRESS.test(line) || EPILOGUE.test(line);
}

/** What a line says by itself of a failure's cause. */
export function worthOf(line: string): number {
  if (isRoutine(line) || FAILED_STEP.test(line)) return 0;
  if (isFrame(line.replace(TAG, ''))) return FRAME_WORTH;
  const said = withoutZeros(line);
  const worth = SIGNS.reduce((sum, [shows, more]) => sum + (shows(said) ? more : 0), 0);
  return WARNING.test(line) ? worth / 2 : worth;
}

export function isAlarming(line: string): boolean {
  return worthOf(line) >= WORTH.alarming;
}

export function isMostlyRoutine(lines: readonly string[]): boolean {
  return lines.filter(isRoutine).length > lines.filter(Boolean).length / 2;
}
