import type { Registry } from '../../workspace/network/registries.ts';
import type { Zone } from '../../workspace/view.ts';
/** `nobody`: it does not exist. `task`: the task made it, and all that is below it. */
export type Owner = 'nobody' | 'task' | 'user';

/** All that the policy knows of the world. */
export interface Scene {
  /** The real path of the workspace. */
  root: string;
  /** Where the command starts. */
  directory: string;
  /** The variables that commands really get. */
  env: Readonly<Record<string, string>>;
  /** Resolves links and `..` as the kernel would. The path need not exist, nor be normalised. */
  resolve(absolutePath: string, followLast: boolean): string;
  zone(real: string): Zone;
  /** The names in a folder. None, if it is not one. */
  list(realFolder: string): string[];
  owner(real: string): Owner;
  hostsOf(registry: Registry): string[];
  /** The hosts of a git remote, or of the default one. */
  remoteHosts(name?: string): string[];
}
