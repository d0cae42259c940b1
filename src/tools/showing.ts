import { basename } from 'node:path';
import { type CommandNode, type PipelineNode, parse, type Statement } from 'unbash';
import type { Origin } from '../memory/digest.ts';

const VIEWERS = new Set(
  'cat head tail less more nl tac sed awk cut sort uniq tr column wc grep egrep fgrep rg ag ls tree find fd stat file du diff cmp jq yq xxd od hexdump strings zcat bat printenv ps'.split(
    ' ',
  ),
);
const GIT_VIEWS =
  /^(?:log|show|diff|blame|status|grep|ls-files|ls-tree|cat-file|branch|tag|reflog|shortlog)$/;
/** They print next to nothing of their own. */
const GLUE = new Set('cd pushd popd pwd echo printf true : [ test export set read'.split(' '));

type Role = 'shows' | 'runs';

/** Whether a command line shows data. A viewer at the end of a pipe only trims what comes into it. */
export function showingOf(command: string): Origin['shows'] {
  const roles = new Set(rolesIn(parse(command).commands));
  if (!roles.has('shows')) return undefined;
  return roles.has('runs') ? 'also' : 'only';
}

function rolesIn(statements: readonly Statement[]): Role[] {
  return statements.flatMap(({ command }) =>
    command.type === 'AndOr' ? command.commands.flatMap(rolesOfPipe) : rolesOfPipe(command),
  );
}

function rolesOfPipe(node: PipelineNode): Role[] {
  if (node.type !== 'Pipeline') return rolesOf(node);
  const roles = node.commands.flatMap(rolesOf);
  return roles.includes('runs') ? ['runs'] : roles;
}

function rolesOf(node: CommandNode): Role[] {
  if (node.type === 'Redirected') return rolesOf(node.command);
  if (node.type === 'For' || node.type === 'Subshell' || node.type === 'BraceGroup')
    return rolesIn(node.body.commands);
  if (node.type !== 'Command') return ['runs'];
  const words = node.args.flatMap((word) => (word.type === 'Word' ? word.value : []));
  const roles = rolesOfWords([node.name?.value ?? ':', ...words]);
  // What goes into a file, as with `cat > a.py <<EOF`, is not shown.
  const writes = node.redirects.some(
    (each) => each.type === 'Redirect' && /^>>?$/.test(each.operator) && !each.descriptor,
  );
  return writes ? roles.filter((role) => role === 'runs') : roles;
}

function rolesOfWords([name = '', ...args]: string[]): Role[] {
  const program = basename(name);
  if (GLUE.has(program) || (program === 'sed' && args.some((arg) => /^-i/.test(arg)))) return [];
  if (program === 'git') return [args.some((arg) => GIT_VIEWS.test(arg)) ? 'shows' : 'runs'];
  const exec = program === 'find' ? args.findIndex((arg) => arg.startsWith('-exec')) : -1;
  if (exec >= 0) return rolesOfWords(args.slice(exec + 1));
  if (program === 'xargs') return [args.some((arg) => VIEWERS.has(arg)) ? 'shows' : 'runs'];
  return [VIEWERS.has(program) ? 'shows' : 'runs'];
}
