// Recorded runs of other agents, as turns of replies with their calls and results.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const RUNS = 'swebench_results/20251118_gemini-3-pro-74pct/trajs';
const CONVERSATIONS = 'packages/coding-agent/test/fixtures';
const OUR_TOOLS = {
  read: 'read_file',
  edit: 'edit_file',
  write: 'write_file',
  bash: 'run_command',
};

/** Those of mini-swe-agent. It ran a reply's command only if the reply held exactly one. */
export function* singleTasks(checkout) {
  for (const name of readdirSync(join(checkout, RUNS))
    .filter((run) => run.includes('__'))
    .sort()) {
    const { messages } = JSON.parse(readFileSync(join(checkout, RUNS, name, `${name}.traj.json`)));
    const replies = messages.flatMap(({ role, content }, at) => {
      if (role !== 'assistant') return [];
      const blocks = [...content.matchAll(/```bash\s*\n(.*?)\n```/gs)];
      const [block = '', command] = blocks.length === 1 ? blocks[0] : [];
      const output = messages[at + 1]?.content ?? '';
      const calls = [{ tool: 'run_command', input: { command }, output }];
      return { text: content.replace(block, ''), calls };
    });
    yield { name, turns: [{ goal: messages[1].content, replies }] };
  }
}

/** Those of pi. A call that got no result is left out. */
export function* conversations(checkout) {
  const folder = join(checkout, CONVERSATIONS);
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.jsonl'))) {
    const lines = readFileSync(join(folder, name), 'utf8').trim().split('\n');
    const messages = lines.flatMap((line) => JSON.parse(line).message ?? []);
    const results = new Map(messages.map((message) => [message.toolCallId, message]));
    const turns = [];
    for (const message of messages) {
      if (message.role === 'user') turns.push({ goal: textOf(message), replies: [] });
      if (message.role !== 'assistant') continue;
      const calls = message.content
        .filter(({ type, id }) => type === 'toolCall' && results.has(id))
        .map(({ id, name: tool, arguments: { path, oldText, newText, ...rest } }) => ({
          tool: OUR_TOOLS[tool] ?? tool,
          input: {
            ...(path && { path }),
            ...(oldText && { edits: [{ old: oldText, new: newText }] }),
            ...rest,
          },
          output: textOf(results.get(id)),
        }));
      turns.at(-1).replies.push({ text: textOf(message), calls });
    }
    yield { name, turns };
  }
}

const textOf = ({ content }) => content.map(({ text = '' }) => text).join('');
