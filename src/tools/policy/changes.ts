import { basename, dirname } from 'node:path';
import { isWithin } from '../../workspace/paths.ts';
import type { Zone } from '../../workspace/view.ts';
import { type Arguments, hasAny, valuesOf } from './arguments.ts';
import { ask, askUnclear, type Call, deny, noteRisk, questionOn } from './call.ts';
import { absolute, type Place } from './files.ts';
import { SOME, UNKNOWN } from './marks.ts';
import type { Rule } from './programs.ts';
import type { Scene } from './scene.ts';

const STREAM = /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/;
const CACHE = /\/(__pycache__|\.(pytest|mypy|ruff)_cache)(\/|$)|\.py[co]$/;
const MAKES_EXECUTABLE = /^([ugoa]*\+x|0?755)$/;

const VERBS = {
  write: 'write',
  /** Unlike a write, it does not follow a link. */
  replace: 'write',
  move: 'move',
  delete: 'delete',
  execute: 'set the executable bit of',
  chmod: 'change permissions of',
};

type Change = keyof typeof VERBS;

const RISKY: Change[] = ['delete', 'execute', 'chmod'];

const OFF_LIMITS = {
  protected: 'which holds the state of git or of Agency. Use git, or leave this to the user',
  secret: 'which holds secrets. Leave this to the user',
  system: 'which belongs to the system. Work in the project, or in /tmp',
};

interface Manner {
  /** A user's rule allows it, which lifts the questions about files in the workspace. */
  trusted?: boolean;
  recursive?: boolean;
  /** It removes one file for each operand, and no folder's content. */
  single?: boolean;
}

export function judgeChange(call: Call, change: Change, path: string, manner: Manner = {}): void {
  if (path === '' || (change === 'write' && STREAM.test(path))) return;
  const full = absolute(call.state.directory, path);
  const entries = call.files.places(full, false);
  // Programs such as `sed -i` put a file in the place of a link.
  for (const { real } of entries) call.findings.write(real);
  const follows = ['write', 'execute', 'chmod'].includes(change);
  const places = follows ? call.files.places(full, true) : entries;
  if (places.length === 0) askUnclear(call, `what this would ${VERBS[change]}`);
  for (const place of places) judgePlace(call, change, place, manner);
}

function judgePlace(call: Call, change: Change, { real, below }: Place, manner: Manner): void {
  const { scene, files, findings } = call;
  findings.write(real);
  const zone = zoneOf(scene, real);
  if (zone === 'scratch') return;

  const act = `${VERBS[change]} ${below ? 'files in ' : ''}${real}${manner.recursive ? ' and all below it' : ''}`;
  const paths = [real];
  const details = below ? { paths } : { paths, pattern: act };
  const deed = `This would ${act}`;
  const kind = change === 'delete' ? change : 'permissions';
  const risky = () => {
    if (RISKY.includes(change)) noteRisk(real, call, kind, `${deed}.`, { paths });
  };
  if (zone === 'outside' || change === 'chmod' || manner.trusted) risky();

  if (zone === 'outside') ask(call, 'outside', `${deed}, outside the workspace.`, details);
  else if (zone !== 'workspace')
    deny(call, zone === 'system' ? zone : 'protected', `${deed}, ${OFF_LIMITS[zone]}.`, { paths });
  else if (change === 'write' || change === 'replace') findings.make(real);
  else if (change === 'move' || manner.trusted) return;
  else if (change === 'chmod') ask(call, 'permissions', `${deed}.`, details);
  else {
    const owner = isWithin(scene.root, real) ? files.owner(real) : 'user';
    const inProject = real.slice(scene.root.length) + (below ? `/${below}` : '');
    const cache = change === 'delete' && isWithin(scene.root, real) && CACHE.test(inProject);
    const nothingThere = owner === 'nobody' && manner.single && !below;
    if (cache || nothingThere || owner === 'task') return;
    risky();
    const concern = questionOn(call, kind, `${deed}, which the task did not make.`, details);
    if (owner === 'nobody') findings.raiseUnlessMade(real, concern);
    else findings.raise(concern);
  }
}

function zoneOf(scene: Scene, real: string): Zone {
  if (real === '/') return 'system';
  const zone = scene.zone(real);
  // A project may lie in /tmp, and then goes with it.
  return zone === 'scratch' && isWithin(real, scene.root) ? 'workspace' : zone;
}

/** Judges what a rule says that a program does to its operands. */
export function judgeOperands(call: Call, rule: Rule, args: Arguments, trusted: boolean): void {
  const each = (change: Change, paths = args.operands, manner: Manner = {}) => {
    for (const path of paths) judgeChange(call, change, path, { ...manner, trusted });
  };
  switch (rule.does) {
    case 'write':
      each('write');
      break;
    case 'delete':
      each('delete', args.operands, { single: !hasAny(args, ['-r', '-R', '--recursive']) });
      break;
    case 'mkdir':
      each('write');
      for (const path of args.operands) call.files.addFolder(absolute(call.state.directory, path));
      break;
    case 'chmod':
    case 'chown': {
      // A mode such as -x looks like an option.
      const modeless = hasAny(args, ['--reference', '-r', '-w', '-x']);
      const executes = !modeless && MAKES_EXECUTABLE.test(args.operands[0] ?? '');
      const change = rule.does === 'chmod' && executes ? 'execute' : 'chmod';
      each(change, args.operands.slice(modeless ? 0 : 1), {
        recursive: hasAny(args, ['-R', '--recursive']),
      });
      if (args.operands.join() === UNKNOWN) askUnclear(call, 'what this would change');
      break;
    }
    case 'copy':
    case 'move':
    case 'link':
      judgeTransfer(call, rule.does, args);
  }
}

function judgeTransfer(call: Call, kind: 'copy' | 'move' | 'link', args: Arguments): void {
  const { files, scene } = call;
  const full = (path: string) => absolute(call.state.directory, path);
  const sources = [...args.operands];
  const [folder] = valuesOf(args, ['-t', '--target-directory']);
  const lone = kind === 'link' && sources.length === 1;
  const target = folder ?? (lone ? '.' : sources.pop()) ?? '';
  const replaces =
    hasAny(args, ['-T', '--no-target-directory']) || (kind === 'link' && hasAny(args, ['-n']));
  const intoFolder =
    folder !== undefined ||
    sources.length > 1 ||
    /(^\.|\/)$/.test(target) ||
    (!replaces && files.isFolder(full(target)));
  if (args.operands.join() === UNKNOWN) askUnclear(call, 'what this would write');

  for (const source of sources) {
    const inside = `${target}/${source.includes(UNKNOWN) ? SOME : basename(source)}`;
    const destination = intoFolder ? inside : target;
    judgeChange(call, kind === 'copy' ? 'write' : 'replace', destination);

    if (kind === 'move') {
      // The task's scratch folders end with it, and so would what is moved there.
      const places = files.places(full(destination), false);
      const lost = places.some(({ real }) => scene.zone(real) === 'scratch');
      judgeChange(call, lost ? 'delete' : 'move', source);
    }
    const symbolic = kind !== 'move' && hasAny(args, ['-s', '--symbolic', '--symbolic-link']);
    if (kind === 'copy' && !symbolic) continue;
    const relative = symbolic && !hasAny(args, ['-r', '--relative']);
    for (const path of new Set([destination, inside].map(full))) {
      const origin = relative ? absolute(dirname(path), source) : full(source);
      files.addAlias(path, { target: origin, moved: kind === 'move' });
    }
  }
}
