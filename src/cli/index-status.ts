import type { VectorStatus } from '../protocol/embeddings-config.ts';
import type { IndexStatus } from '../protocol/index-methods.ts';
import { MIB } from '../protocol/limits.ts';
import { grouped, listed, plural } from '../protocol/text.ts';

export function describeProgress({ files, files_waiting, vectors }: IndexStatus): string {
  if (files_waiting > 0)
    return `Parsing: ${grouped(files)} of ${plural(files + files_waiting, 'file')}`;
  if (vectors.download) {
    const { bytes, total } = vectors.download;
    const whole = total ? ` of ${Math.round(total / MIB)}` : '';
    return `Fetching ${vectors.model}: ${Math.round(bytes / MIB)}${whole} MiB`;
  }
  if (files === 0) return 'Reading files';
  return `Embedding: ${grouped(vectors.files)} of ${plural(files, 'file')}`;
}

export function describeStatus(status: IndexStatus): string {
  const { folder, files, lines, blocks, languages, too_large, vectors } = status;
  const kinds = Object.entries(languages)
    .sort(([, a], [, b]) => b - a)
    .map(([language, count]) => `${language} ${grouped(count)}`);
  return [
    `${folder}: ${plural(blocks, 'block')} from ${plural(lines, 'line')} in ${plural(files, 'file')}`,
    files > 0 && `Files: ${listed(kinds, ', ', 8)}`,
    files > 0 && `Vectors: ${describeVectors(vectors)}`,
    too_large.length > 0 && `Too large: ${listed(too_large, ', ', 3)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describeVectors({ state, model, files, fault }: VectorStatus): string {
  if (state === 'off') return 'off';
  const held = `${plural(files, 'file')}, by ${model}`;
  return fault ? `${files > 0 ? held : 'none'}. ${fault} Search goes by words for now.` : held;
}
