// LogChunks: Travis logs, each with the text that its authors marked as the reason for the failure.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const LABELS = 'tool/example-sets/BuildFailureReason';
const EXAMPLE = /<InputPath>(.*?)<\/InputPath>.*?<Output>(.*?)<\/Output>/gs;
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

const decoded = (xml) => xml.replace(/&(?:lt|gt|amp);/g, (entity) => ENTITIES[entity]);

/** In order of their names, the repositories go in turn to `development` and to `held-out`. */
export function logChunks(checkout, half) {
  return readdirSync(join(checkout, LABELS), { recursive: true })
    .filter((file) => file.endsWith('.xml'))
    .sort((a, b) => (basename(a) < basename(b) ? -1 : 1))
    .filter((_, index) => (index % 2 ? 'held-out' : 'development') === half)
    .flatMap((file) => [...readFileSync(join(checkout, LABELS, file), 'utf8').matchAll(EXAMPLE)])
    .map(([, path, chunk]) => ({
      path: decoded(path),
      log: readFileSync(join(checkout, 'tool/samples', decoded(path)), 'utf8'),
      lines: plainLines(decoded(chunk)),
    }));
}

/** The lines that are not blank, without colours, and with single spaces. */
export function plainLines(text) {
  return stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}

/** The share of a chunk's lines that stand whole in a text. */
export function shareInside(lines, text) {
  const plain = plainLines(text).join('\n');
  return lines.filter((line) => plain.includes(line)).length / lines.length;
}
