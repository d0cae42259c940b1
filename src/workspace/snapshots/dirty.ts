import { isWithin } from '../paths.ts';

/** Where a folder may differ from its last scan: anywhere, or only under some of its names. */
export class Dirty {
  readonly names = new Map<string, Dirty>();

  constructor(public all = false) {}

  static at(root: string, paths: Iterable<string>): Dirty {
    const top = new Dirty();
    for (const path of paths) {
      if (isWithin(root, path)) top.#mark(path.slice(root.length).split('/').filter(Boolean));
    }
    return top;
  }

  #mark(names: string[]): void {
    let folder: Dirty = this;
    for (const name of names) {
      // A new repository bears on the whole folder. A name that is not UTF-8 cannot be looked up.
      if (name === '.git' || name.includes('\ufffd')) break;
      const inner = folder.names.get(name) ?? new Dirty();
      folder.names.set(name, inner);
      folder = inner;
    }
    folder.all = true;
  }
}
