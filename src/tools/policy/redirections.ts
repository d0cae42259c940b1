import type { Redirection } from 'unbash';
import type { Call } from './call.ts';
import { judgeChange } from './changes.ts';
import { unescaped } from './globs.ts';
import { askHosts, hostIn } from './hosts.ts';
import { UNKNOWN } from './marks.ts';
import type { Expander } from './words.ts';

/** Judges redirections, and gives the streams that a command then has. */
export function redirect(
  call: Call,
  redirections: readonly Redirection[],
  expander: Expander,
): Pick<Call, 'input' | 'output'> {
  let { input, output } = call;
  for (const redirection of redirections) {
    const { operator, descriptor } = redirection;
    const reads = operator.startsWith('<');
    let content = UNKNOWN;
    if (redirection.type === 'HereDoc') {
      const { body, delimiter } = redirection;
      if (body.parts) content = unescaped(expander.inQuotes(body.parts));
      else content = delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, '$1');
    } else if (redirection.type === 'HereString') {
      content = redirection.target ? expander.text(redirection.target) : '';
    } else {
      for (const path of redirection.target ? expander.fields(redirection.target) : []) {
        const [, host, port] = /^\/dev\/(?:tcp|udp)\/([^/]*)\/(.*)/.exec(path) ?? [];
        const duplicates = operator.endsWith('&') && /^(\d+-?|-)$/.test(path);
        if (host) askHosts(call, hostIn(`${host}:${port}`));
        else if (operator.includes('>') && !duplicates) judgeChange(call, 'write', path);
      }
    }

    const usual = !descriptor || ('value' in descriptor && descriptor.value === (reads ? 0 : 1));
    if (usual && reads) input = content;
    if (usual && !reads) {
      output.push(UNKNOWN);
      output = [];
    }
  }
  return { input, output };
}
