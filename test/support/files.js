import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function writeFiles(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Every file below a folder, by its path, as text. Links and empty folders show too. */
export function readFiles(folder) {
  const files = {};
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === '.git') continue;
    if (entry.isSymbolicLink()) files[entry.name] = `-> ${readlinkSync(path)}`;
    else if (entry.isFile()) files[entry.name] = readFileSync(path, 'utf8');
    else {
      const below = Object.entries(readFiles(path));
      for (const [name, text] of below.length > 0 ? below : [['', '']])
        files[`${entry.name}/${name}`] = text;
    }
  }
  return files;
}
