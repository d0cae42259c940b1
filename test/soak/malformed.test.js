import fc from 'fast-check';
import { expect, test } from 'vitest';
import { freshLab } from '../support/lab.js';
import { done, write } from '../support/scripted-model.js';
import { agentOf, approves, plans, promptsOf } from '../support/team.js';

const TASKS = 1000;
const MALFORMED = 0.11;

/** Ways to spoil a JSON object. The second half loses something, so only the model can mend it. */
const DAMAGE = [
  (json) => `Here it is:\n\`\`\`json\n${json}\n\`\`\`\nAnything else?`,
  (json) => json.replace(/}$/, ',}'),
  (json) => json.replaceAll('"', "'"),
  (json) => json.replace(/"(\w+)":/g, '$1:'),
  (json) => JSON.stringify(json),
  (json) => `{"result": ${json}}`,
  (json) => json.slice(0, json.length >> 1),
  (json) => json.replace(/"\w+":/, '"other":'),
  (json) => json.replace(/:.*/, ': null}'),
  () => 'I think that this is right.',
  () => '',
  (json) => json.replace(':', ' '),
];

function spoiled({ text, calls }, way) {
  if (!calls) return { text: DAMAGE[way](text) };
  const [{ tool, input }] = calls;
  return { calls: [{ tool, json: DAMAGE[way](JSON.stringify(input)) }] };
}

test('with 11% of replies malformed, under 0.5% of tasks need a person, and the rest are right', async () => {
  const lab = await freshLab().startServer();
  const dice = fc.noBias(fc.tuple(fc.nat(9999), fc.nat(DAMAGE.length - 1)));
  const rolls = fc.sample(fc.array(dice, { minLength: 30, maxLength: 30 }), TASKS);
  const count = { replies: 0, malformed: 0, asked: 0 };

  const model = await lab.model((request) => {
    const [, number] = /Task (\d+)/.exec(promptsOf(request)[0]);
    const reply = {
      planner: plans({ id: 'a', goal: 'Write it.', files: ['f'] }),
      coder: request.results.includes('Created f.') ? done : write('f', number),
      reviewer: approves,
    }[agentOf(request)];
    // The coder's last words are prose, which has no form to miss.
    if (reply === done) return reply;
    const [chance, way] = rolls[number].shift();
    const isMalformed = chance < MALFORMED * 10_000;
    count.replies++;
    count.malformed += isMalformed;
    return isMalformed ? spoiled(reply, way) : reply;
  });

  const numbers = [...rolls.keys()];
  const work = async () => {
    for (let number = numbers.pop(); number !== undefined; number = numbers.pop()) {
      const task = await lab.submit(model, { pipeline: 'change', goal: `Task ${number}` });
      let end;
      for await (const { type } of lab.client.watch(task.id)) {
        end = type;
        if (type === 'human.approval.required') break;
      }
      if (end === 'human.approval.required') count.asked++;
      else expect([end, task.file('f')]).toEqual(['task.succeeded', String(number)]);
    }
  };
  await Promise.all(Array.from({ length: 8 }, work));

  console.log(count);
  expect(count.malformed / count.replies).toBeCloseTo(MALFORMED, 1.5);
  expect(count.asked / TASKS).toBeLessThan(0.005);
}, 300_000);
