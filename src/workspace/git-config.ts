import { join, resolve } from 'node:path';
import { gitFolders, readIfFile } from './git-folders.ts';
import { isWithin, repositoryTop } from './paths.ts';

const REMOTE = /^\[remote "([^"]*)"\][^[]*?^\s*url\s*=\s*(\S+)/gm;
const HOST = /^(?:(https?):\/\/|\w+:\/\/)?(?:[^@/]*@)?([\w.-]+)(?::(\d+)\/|[:/])/;
const HOOKS_PATH = /^\s*hookspath\s*=\s*"?([^"\r\n]*[^"\s])/im;

/** The host of a git remote. */
export function remoteHosts(root: string, name = 'origin'): string[] {
  const remotes = [...configAround(root).text.matchAll(REMOTE)];
  const url = remotes.find(([, remote]) => remote === name)?.[2] ?? '';
  const [, isWeb, host, port] = (url.includes(':') && HOST.exec(url)) || [];
  const named = port ?? (isWeb ? undefined : 22);
  return host ? [named ? `${host}:${named}` : host] : [];
}

/** The project's own folder of hooks, if git is set to use one. Husky's `_` runs those beside it. */
export function hookFolders(root: string): string[] {
  const { top, text } = configAround(root);
  const folder = resolve(top, HOOKS_PATH.exec(text)?.[1] ?? root).replace(/\/_$/, '');
  return folder !== root && isWithin(root, folder) ? [folder] : [];
}

/** It is read as text, since git could start programs that it names. */
function configAround(root: string): { top: string; text: string } {
  const top = repositoryTop(root);
  return { top, text: String(readIfFile(join(gitFolders(top).common, 'config')) ?? '') };
}
