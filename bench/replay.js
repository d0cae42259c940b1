// What recorded runs would cost with our history, beside one that only grows. docs/memory.md has
// the method. It imports the source, so it needs Node 24.
import { foldConversation, NEW_CONVERSATION } from '../src/agents/conversation.ts';
import { foldDue, PRICE } from '../src/agents/history/folding.ts';
import { recapOf } from '../src/memory/sessions/recap.ts';
import { describeStanding } from '../src/memory/sessions/standing.ts';
import { sentOf } from '../src/models/prompt.ts';
import { conversations, singleTasks } from './recordings.js';
import { countTokens } from './tokens.js';

/** Stands for the instructions and tools, which are the same on both sides. */
const FIXED = 'word '.repeat(700);

const [miniSweAgent, pi] = process.argv.slice(2);
if (!pi) {
  console.error(
    'Usage: node --experimental-transform-types bench/replay.js CHECKOUT_OF_MINI_SWE_AGENT CHECKOUT_OF_PI',
  );
  process.exit(2);
}

const counts = new WeakMap();
function tokensOf(message) {
  const partOf = ({ text, input }) => text ?? JSON.stringify(input);
  const textOf = () => message.text ?? message.content?.map(partOf).join('\n') ?? sentOf(message);
  if (!counts.has(message)) counts.set(message, countTokens(textOf()));
  return counts.get(message);
}

/** The messages that a request begins with, as the one before it did, are billed as cached. */
class Bill {
  tokens = 0;
  cost = 0;
  #last;

  add(messages) {
    const sum = (some) => some.reduce((total, message) => total + tokensOf(message), 700);
    const change = messages.findIndex((message, at) => message !== this.#last?.[at]);
    const cached = this.#last ? sum(change < 0 ? messages : messages.slice(0, change)) : 0;
    this.tokens += sum(messages);
    this.cost += cached * PRICE.cached + (sum(messages) - cached) * PRICE.fresh;
    this.#last = messages;
  }
}

function contentOf({ text, calls }) {
  return [
    { type: 'text', text },
    ...calls.map(({ tool, input }, id) => ({ type: 'call', id, tool, input })),
  ];
}

function appendOnly(turns) {
  const bill = new Bill();
  const messages = [];
  for (const { goal, replies } of turns) {
    messages.push({ text: goal });
    for (const reply of replies) {
      bill.add([...messages]);
      messages.push(
        { content: contentOf(reply) },
        ...reply.calls.map(({ output }) => ({ output })),
      );
    }
  }
  return bill;
}

/** Plays one turn's replies on from `conversation`, as the driver would. */
function play(conversation, text, replies, bill) {
  let now = foldConversation(conversation, { type: 'agent.prompted', text });
  for (const reply of replies) {
    const fold = foldDue(now, FIXED);
    if (fold) now = foldConversation(now, { type: 'history.folded', ...fold });
    bill.add(now.messages);
    const results = reply.calls.map(({ tool, output }, call_id) => {
      return { type: 'tool.executed', call_id, tool, output, status: 'ok' };
    });
    const events = [{ type: 'message.completed', content: contentOf(reply) }, ...results];
    now = events.reduce(foldConversation, now);
  }
  return now;
}

function asOneTask(turns) {
  const bill = new Bill();
  turns.reduce((before, { goal, replies }) => play(before, goal, replies, bill), NEW_CONVERSATION);
  return bill;
}

const isEdit = ({ tool }) => tool === 'edit_file' || tool === 'write_file';

function asSession(turns) {
  const bill = Object.assign(new Bill(), { prompts: [] });
  const earlier = [];
  for (const { goal, replies } of turns) {
    const prompt = [recapOf(earlier, goal, ''), describeStanding(earlier), goal];
    bill.prompts.push(700 + countTokens(prompt.join('\n\n')));
    play(NEW_CONVERSATION, prompt.join('\n\n'), replies, bill);
    const files = replies.flatMap(({ calls }) =>
      calls.filter(isEdit).map(({ input }) => input.path),
    );
    const end = {
      status: 'succeeded',
      reply: replies.at(-1)?.text ?? '',
      files: [...new Set(files)],
    };
    earlier.push({ number: earlier.length + 1, project: '', text: goal, end });
  }
  return bill;
}

/** A new turn has no file before it, so it first repeats the longest read of each that it edits. */
function withRereads(turns) {
  const longest = new Map();
  return turns.map(({ goal, replies }) => {
    const open = new Set();
    const all = replies.flatMap((reply) => {
      const again = [];
      for (const call of reply.calls) {
        const { path } = call.input;
        const known = longest.get(path);
        if (call.tool === 'edit_file' && known && !open.has(path)) again.push(known);
        if (call.tool === 'read_file' && call.output.length > (known?.output.length ?? 0))
          longest.set(path, call);
        open.add(path);
      }
      return again.length > 0 ? [{ text: '', calls: again }, reply] : reply;
    });
    return { goal, replies: all };
  });
}

const shares = (ours, theirs) =>
  `cost ${(ours.cost / theirs.cost).toFixed(3)}, tokens ${(ours.tokens / theirs.tokens).toFixed(3)}`;

for (const { name, turns } of conversations(pi)) {
  const plain = appendOnly(turns);
  console.log(`${name}, ${turns.length} turns, as shares of a history that only grows`);
  console.log(`  as a session: ${shares(asSession(turns), plain)}`);
  console.log(
    `  reading again what each turn edits: ${shares(asSession(withRereads(turns)), plain)}`,
  );
  console.log(`  as one task: ${shares(asOneTask(turns), plain)}`);
  // Turn 270 is then turn 30 again, so both spans hold the same messages.
  const { prompts } = asSession(Array.from({ length: 300 }, (_, at) => turns[at % 48]));
  const mean = (from, to) => prompts.slice(from - 1, to).reduce((a, b) => a + b) / (to - from + 1);
  console.log(
    `  first requests of turns 270-300 and 30-60: ${[mean(270, 300), mean(30, 60)].map(Math.round).join(' and ')} tokens`,
  );
}

const pairs = Array.from(singleTasks(miniSweAgent), ({ turns }) => [
  asOneTask(turns),
  appendOnly(turns),
]);
const total = (side) => {
  const sum = (key) => pairs.reduce((all, pair) => all + pair[side][key], 0);
  return { cost: sum('cost'), tokens: sum('tokens') };
};
const ratios = pairs.map(([ours, theirs]) => ours.cost / theirs.cost);
console.log(`${pairs.length} single tasks: ${shares(total(0), total(1))}`);
console.log(
  `  cheaper: ${ratios.filter((ratio) => ratio < 1).length}, dearer: ${ratios.filter((ratio) => ratio > 1).length}, the worst: ${Math.max(...ratios).toFixed(4)}`,
);
