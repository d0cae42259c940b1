import { createReadStream } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import type { AuditEntry } from '../../protocol/audit.ts';
import { EMPTY_HEAD, formatHead, verifyChain } from '../../protocol/audit-chain.ts';
import { AgencyError, messageOf } from '../../protocol/errors.ts';
import { clip, grouped, shortId } from '../../protocol/text.ts';
import { type Context, EXIT, report } from '../context.ts';
import { id, wholeNumber } from '../options.ts';
import { sayJson, table } from '../terminal.ts';

const PAGE = 5000;

export function addAuditCommands(context: Context): void {
  const { program, client } = context;
  const audit = program
    .command('audit')
    .description('see, export and verify the record of all calls, answers and settings');

  audit
    .command('list', { isDefault: true })
    .description('show the latest entries')
    .argument('[id]', "only this task's", id)
    .option('--limit <count>', 'how many (default: 50)', wholeNumber)
    .action(async (task_id: string | undefined, { limit }: { limit?: number }) => {
      report(context, await client.call('audit.list', { task_id, limit }), describeEntries);
    });

  audit
    .command('export')
    .description('print every entry, as one JSON value a line')
    .action(async () => {
      for await (const entry of storedEntries(context)) sayJson(entry);
    });

  audit
    .command('head')
    .description('print the head of the chain; keep it elsewhere, to verify against')
    .action(async () => {
      const [last = EMPTY_HEAD] = await client.call('audit.list', { limit: 1 });
      report(context, { head: formatHead(last) }, ({ head }) => head);
    });

  audit
    .command('verify')
    .description('check that no entry was altered, removed or moved')
    .option('--head <head>', 'an earlier head, which shows a cut or rewritten chain too', head)
    .option('--file <path>', 'check an export instead')
    .action(async ({ head: known, file }: { head?: string; file?: string }) => {
      const entries = file ? exportedEntries(file) : storedEntries(context);
      const verdict = await verifyChain(entries, known);
      if (file && verdict.intact && verdict.entries === 0)
        throw new AgencyError('invalid', `${file} is empty.`);
      report(context, verdict, ({ fault, entries, head }) =>
        fault
          ? `The audit trail is broken. ${fault}`
          : `Intact: ${grouped(entries)} entries, to the head ${head}`,
      );
      if (!verdict.intact) process.exitCode = EXIT.failed;
    });
}

function head(text: string): string {
  const written = text.trim().toLowerCase();
  if (/^(0:|\d+:[\da-f]{64})$/.test(written)) return written;
  throw new InvalidArgumentError('Give it as `agency audit head` prints it.');
}

async function* storedEntries({ client }: Context): AsyncGenerator<AuditEntry> {
  for (let after = 0; ; after += PAGE) {
    const page = await client.call('audit.list', { after, limit: PAGE });
    yield* page;
    if (page.length < PAGE) return;
  }
}

async function* exportedEntries(file: string): AsyncGenerator<AuditEntry> {
  const { createInterface } = await import('node:readline');
  let number = 0;
  try {
    for await (const line of createInterface({
      input: createReadStream(file),
      crlfDelay: Infinity,
    })) {
      number++;
      if (line.trim()) yield { ...JSON.parse(line.trim()) };
    }
  } catch (error) {
    throw new AgencyError('invalid', `${file}${number ? `:${number}` : ''}: ${messageOf(error)}`);
  }
}

function describeEntries(entries: AuditEntry[]): string {
  const rows = entries.map((entry) => [
    String(entry.seq),
    entry.time.slice(0, 19),
    entry.user,
    shortId(entry.task_id ?? ''),
    entry.tool ?? entry.action,
    entry.status ?? '',
    entry.arguments,
  ]);
  const lines = table([
    ['SEQ', 'TIME (UTC)', 'USER', 'TASK', 'ACTION', 'STATUS', 'ARGUMENTS'],
    ...rows,
  ]);
  return lines.replace(/.+/g, (line) => clip(line, process.stdout.columns || 240));
}
