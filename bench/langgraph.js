// LangGraph's side of steps.js: a process that stays up, as a server does, and does as it is asked.
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [peers, durability, stepCount] = process.argv.slice(2);
const steps = Number(stepCount);
const require = createRequire(join(peers, 'package.json'));
const { Annotation, END, START, StateGraph } = require('@langchain/langgraph');
const { SqliteSaver } = require('@langchain/langgraph-checkpoint-sqlite');

const checkpointer = SqliteSaver.fromConnString('checkpoints.db');
const graph = new StateGraph(Annotation.Root({ round: Annotation() }))
  .addNode('spin', ({ round }) => ({ round: round + 1 }))
  .addEdge(START, 'spin')
  .addConditionalEdges('spin', ({ round }) => (round < steps ? 'spin' : END))
  .compile({ checkpointer });

const methods = {
  run(runs) {
    const one = async () => {
      const configurable = { thread_id: randomUUID() };
      await graph.invoke({ round: 0 }, { configurable, durability, recursionLimit: steps + 1 });
      return configurable.thread_id;
    };
    return Promise.all(Array.from({ length: runs }, one));
  },

  async storedSteps(thread_id) {
    const { db } = checkpointer;
    const mode = ['journal_mode', 'synchronous'].map((name) => db.pragma(name, { simple: true }));
    if (String(mode) !== 'wal,1') throw new Error(`SQLite is not set as agency's is: ${mode}`);
    let count = 0;
    for await (const { metadata } of checkpointer.list({ configurable: { thread_id } })) {
      if (metadata.step > 0) count++;
    }
    return count;
  },
};

process.on('message', async ({ method, input }) => process.send(await methods[method](input)));
