import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import recording from './recording.json' with { type: 'json' };

interface RecordedReply {
  text?: string;
  calls?: { tool: string; input: unknown }[];
}

const WORD_MS = 15;
const REPLIES: RecordedReply[] = recording.replies;

export const { goal } = recording;

/** Serves the recorded replies as a model would, so that all else in the demo is the real thing. */
export async function playRecording() {
  const server = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { role: string }[] };
    const turn = messages.filter(({ role }) => role === 'assistant').length;
    const { text = '', calls = [] } = REPLIES[turn] ?? { text: 'The recording ends here.' };
    const send = (delta: object, finish_reason?: string) =>
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const content of text.split(/(?= )/)) {
      send({ content });
      await sleep(WORD_MS);
    }
    const tool_calls = calls.map(({ tool, input }, index) => {
      return {
        index,
        id: `call_${turn}_${index}`,
        function: { name: tool, arguments: JSON.stringify(input) },
      };
    });
    send({ tool_calls }, calls.length > 0 ? 'tool_calls' : 'stop');
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    request: {
      model: 'demo/recording',
      providers: { demo: { api: 'openai-chat', base_url } },
    } as const,
    close: () => server.close().closeAllConnections(),
  };
}
