import { isOwnChange, pathsOf } from '../protocol/changes.ts';
import { messageOf } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import { clip } from '../protocol/text.ts';
import type { CommandIntent, ToolResult } from '../protocol/tools.ts';
import { type Exit, MAX_OUTPUT_BYTES } from '../workspace/sandbox/shell.ts';
import { doubtsAfter, newsTo, nextRef } from './ledger.ts';
import type { ToolContext } from './tool.ts';

/** What the sandbox's denials look like in a command's output, and what would allow each. */
const DENIALS: [sign: RegExp, hint: string][] = [
  [
    /Read-only file system|EROFS/,
    'the sandbox keeps that path read-only; a shell command that names a path outside the project asks the user for it',
  ],
  [
    /Network is unreachable|ENETUNREACH|ENOTCACHED|EAI_AGAIN|Could not resolve host|failure in name resolution|--offline|offline mode/,
    "the sandbox has no network; the project's install command asks the user for its hosts, and `hosts` in .agency/config.yaml opens others",
  ],
  [
    /ECONNREFUSED|[Cc]onnection refused/,
    "localhost is the sandbox's own; the user can open a local server to it with `services` in .agency/config.yaml",
  ],
  [
    /Sanitizer.* failed to allocate|Cannot allocate memory|MemoryError|allocation failed/,
    "the sandbox limits memory; sandbox.memory_mb in the user's config raises the limit, and 0 lifts it",
  ],
];

export interface CommandEnd {
  status: ToolResult['status'];
  /** How it ended, in words. */
  note: string;
  output: Buffer;
  exitCode?: number;
  /** When it ended, if that was not just now. */
  until?: number;
}

export function describeExit(
  exit: Exit,
  output: Buffer,
  timeoutMs: number,
  { withheld }: ToolContext,
): CommandEnd {
  if ('stopped' in exit) {
    const why = {
      timeout: `timed out after ${timeoutMs / 1000} s`,
      flood: `stopped after ${MAX_OUTPUT_BYTES / MIB} MiB of output`,
      died: 'the shell was killed',
    }[exit.stopped];
    return { status: 'error', output, note: `${why}; background processes have ended too` };
  }
  const { code, blocked } = exit;
  const tail = code === 0 ? '' : String(output.subarray(-20_000));
  const hints =
    blocked.length > 0
      ? [`the sandbox kept it from ${blocked.join(', ')}; run it again to ask the user`]
      : DENIALS.filter(([sign]) => sign.test(tail)).map(([, hint]) => hint);
  if (hints.length > 0 && withheld) hints.push('that config waits for `agency trust`');
  const note = [`exit ${code}`, ...hints].join('; ');
  return { status: code === 0 ? 'ok' : 'error', output, exitCode: code, note };
}

/** Masks and digests a command's output, keeps the whole log, and finds what it changed. */
export async function commandResult(
  { status, note, output: raw, exitCode, until }: CommandEnd,
  intent: CommandIntent,
  context: ToolContext,
  command?: string,
): Promise<ToolResult> {
  const { workspace, ledger } = context;
  const { withinLineLimit } = await import('../memory/digest.ts');
  const { digestAside } = await import('../memory/digests/aside.ts');
  const { showingOf } = await import('./showing.ts');
  const output = workspace.masker.mask(String(withinLineLimit(raw)));
  const ref = nextRef(ledger);
  const { text, partial } = await digestAside(output, ref, {
    succeeded: status === 'ok',
    shows: command ? showingOf(command) : undefined,
  });
  // The command has run, so its output and exit code count even if this fails.
  let fault = '';
  const { snapshot, changes } = await changesBy(intent, context, until).catch((error) => {
    fault = `[changes unknown: ${messageOf(error)}]`;
    return { snapshot: undefined, changes: [] };
  });

  const paths = clip(pathsOf(changes.filter(isOwnChange)).join(', '), 300);
  return {
    status,
    output: [
      text || (exitCode && '[no output]'),
      paths && `[changed: ${paths}]`,
      fault,
      `[${note}]`,
    ]
      .filter(Boolean)
      .join('\n'),
    exit_code: exitCode,
    changes: changes.length > 0 ? changes : undefined,
    log: partial ? { ref, hash: await workspace.blobs.put(Buffer.from(output)) } : undefined,
    snapshot,
    in_doubt: doubtsAfter(ledger, intent, exitCode !== undefined),
  };
}

/** With what earlier commands' processes may have done since the last one. */
async function changesBy(
  intent: CommandIntent,
  { workspace: { capture }, ledger }: ToolContext,
  until?: number,
) {
  const { snapshot, changes } = await capture.after(intent, until);
  const since = ledger.lingeringSince;
  const earlier =
    since && intent.snapshot ? await capture.inBackground(since, intent.snapshot) : [];
  return { snapshot, changes: [...newsTo(ledger, earlier), ...changes] };
}
