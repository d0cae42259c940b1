import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { sha256 } from '../store/hashes.ts';
import { gitFolders, readIfFile } from './git-folders.ts';
import { upToRepositoryTop } from './paths.ts';

/** Ignored even where no file says so, as in a folder that is not a repository. */
const DEFAULTS = 'node_modules\n__pycache__/\n.venv/\n.pytest_cache/\n.DS_Store\n.agency-*.tmp';

/** The ignore files that apply in a folder. The nearest that has an opinion decides. */
export class IgnoreRules {
  /** For the inside of an ignored folder, where no ignore file has a say. */
  static readonly EVERYTHING = new IgnoreRules('', '', undefined, true);
  static readonly NOTHING = new IgnoreRules('', '', undefined, false);

  /** Equal for rules that give equal answers. */
  readonly identity: string;
  #matcher?: Ignore;

  private constructor(
    private readonly base: string,
    private readonly text: string,
    private readonly outer?: IgnoreRules,
    private readonly fixedAnswer?: boolean,
  ) {
    this.identity = sha256(JSON.stringify([outer?.identity, base, text, fixedAnswer]));
  }

  /** The rules that `root` inherits from the repository around it. */
  static around(root: string): IgnoreRules {
    const folders = upToRepositoryTop(root).reverse();
    const [top = root] = folders;
    let rules = new IgnoreRules(top, readRules(join(gitFolders(top).common, 'info/exclude')));
    for (const folder of folders.slice(0, -1)) rules = rules.within(folder);
    return new IgnoreRules(root, DEFAULTS, rules);
  }

  /** These rules, and the folder's own `.gitignore` above them. */
  within(folder: string): IgnoreRules {
    if (this.fixedAnswer !== undefined) return this;
    const text = readRules(join(folder, '.gitignore'));
    return text ? new IgnoreRules(folder, text, this) : this;
  }

  ignores(path: string, isFolder: boolean): boolean {
    if (this.fixedAnswer !== undefined) return this.fixedAnswer;
    const relative = path.slice(this.base.length + 1) + (isFolder ? '/' : '');
    this.#matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.text);
    const { ignored, unignored } = this.#matcher.test(relative);
    // A walk is in an ignored folder only if a nearer file says so, or if the task works there.
    const parent = dirname(relative);
    if (ignored && parent !== '.' && this.#matcher.ignores(`${parent}/`)) return false;
    return ignored || (!unignored && (this.outer?.ignores(path, isFolder) ?? false));
  }
}

/** As for git, a file that cannot be read ignores nothing. */
function readRules(file: string): string {
  return String(readIfFile(file) ?? '');
}
