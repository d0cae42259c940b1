// Times outlines of the source files in checkouts, in one thread. It needs Node 24.
// Usage: node bench/outlines.js CHECKOUT...
import { globSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { languageOf } from '../src/memory/blocks/languages.ts';
import { outlineOf } from '../src/memory/blocks/outline.ts';
import { splitLines } from '../src/memory/lines.ts';
import { grouped } from '../src/protocol/text.ts';

console.log('| Checkout | Lines | Blocks | CPU, ms | MB/s |\n|---|--:|--:|--:|--:|');
for (const checkout of process.argv.slice(2)) {
  const total = { lines: 0, blocks: 0, ms: 0, bytes: 0 };
  for (const path of globSync('**', { cwd: checkout }).map((name) => join(checkout, name))) {
    if (!languageOf(path).syntax || !statSync(path).isFile()) continue;
    const text = readFileSync(path, 'utf8');
    const before = process.cpuUsage();
    total.blocks += (await outlineOf(path, text)).blocks.length;
    const { user, system } = process.cpuUsage(before);
    total.ms += (user + system) / 1000;
    total.lines += splitLines(text).length;
    total.bytes += Buffer.byteLength(text);
  }
  const counts = [total.lines, total.blocks, Math.round(total.ms)].map(grouped);
  const rate = (total.bytes / total.ms / 1000).toFixed(1);
  console.log(`| ${[basename(checkout), ...counts, rate].join(' | ')} |`);
}
