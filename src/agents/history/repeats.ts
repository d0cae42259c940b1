import type { Message, ToolMessage } from '../../models/prompt.ts';

/** A shorter result costs about as much as a word about it. */
const SHORTEST = 300;
/** A command's second run is told by its differences, if they are at most this share of it. */
const MOST_NEWS = 0.25;

/** A result as it is sent after `messages`: without what the model can already see there. */
export function withoutRepeats(result: ToolMessage, messages: readonly Message[]): ToolMessage {
  const { output, title } = result;
  if (output.length < SHORTEST) return result;
  // Only the last whole result of each call can be named without doubt.
  const shown = new Map<string, string>();
  for (const each of messages)
    if (each.role === 'tool' && !each.brief) shown.set(each.title, each.output);
  const [same] = [...shown].findLast(([, earlier]) => earlier === output) ?? [];
  if (same) return { ...result, brief: `[The same as the last whole result of: ${same}]` };

  const before = result.tool === 'run_command' && shown.get(title);
  const news = before && differences(before, output);
  if (!news || news.length > output.length * MOST_NEWS) return result;
  return { ...result, brief: `[The same as its last whole result, except:]\n${news}` };
}

/** Times and counts change from run to run, and may be just what the model is after. */
function differences(before: string, after: string): string | undefined {
  const [old, lines] = [before.split('\n'), after.split('\n')];
  if (old.length !== lines.length) return undefined;
  const news = lines.flatMap((line, at) => (line === old[at] ? [] : at));
  // A line such as "FAILED" needs those around it to say what it is about.
  if (news.some((at) => old.indexOf(old[at] ?? '') !== old.lastIndexOf(old[at] ?? '')))
    return undefined;
  return news.map((at) => `- ${old[at]}\n+ ${lines[at]}`).join('\n');
}
