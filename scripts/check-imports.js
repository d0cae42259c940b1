// Fails if a folder of src imports from one that is not below it. docs/architecture.md says why.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From the top down. Folders in one row do not see each other. */
const SERVER_SIDE = [
  ['server'],
  ['gateway'],
  ['insight'],
  ['orchestration'],
  ['agents'],
  ['tools'],
  ['memory'],
  ['workspace', 'models'],
  ['store'],
  ['protocol'],
];
/** Entry points reach the server over the wire alone. */
const CLIENT_SIDE = [['cli'], ['client', 'demo'], ['protocol']];

function mayImport(from, to) {
  if (from === to || from === 'main.ts') return true;
  return [SERVER_SIDE, CLIENT_SIDE].some((rows) => {
    const rowOf = (folder) => rows.findIndex((row) => row.includes(folder));
    return rowOf(from) >= 0 && rowOf(to) > rowOf(from);
  });
}

const source = process.argv[2] ?? 'src';
const folderOf = (file) => file.split('/')[0];

const faults = readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => {
    const imports = readFileSync(join(source, file), 'utf8').matchAll(
      /(?:from|import)[ (]'(\.[^']*)'/g,
    );
    return [...imports]
      .map(([, specifier]) => join(dirname(file), specifier))
      .filter(
        (target) => target !== '../package.json' && !mayImport(folderOf(file), folderOf(target)),
      )
      .map((target) => `${join(source, file)} must not import ${target}`);
  });

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
