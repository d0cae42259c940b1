import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { CLOUD_FORMATS } from './cloud-formats.js';
import { FORMATS, MIDWAY } from './wire-formats.js';

const ALL_FORMATS = Object.entries({ ...FORMATS, ...CLOUD_FORMATS });

export const call = (tool, input) => ({ calls: [{ tool, input }] });
export const shell = (command, more) => call('run_command', { command, ...more });
export const read = (path, more) => call('read_file', { path, ...more });
export const write = (path, content) => call('write_file', { path, content });
export const edit = (path, old, next) => call('edit_file', { path, edits: [{ old, new: next }] });
/** Calls that differ, as those of an agent that is getting somewhere do. */
export const look = (step) => read(`missing-${step}`);
export const done = { text: 'Done.' };

/**
 * A model that speaks all the wire formats. The script is a function of the request, or a list of
 * replies and such functions, used once each and followed by `done`. A reply is
 *   { text?, chunks?, calls?: [{ tool, input | json, id? }], reasoning?, signature?, usage?,
 *     truncated?, finish?, breaks?: 'end' | 'reset' | 'stall' }   or   { status, error?, headers? }
 */
export async function startModel(script = [], makeServer = createServer) {
  const requests = [];
  const server = makeServer(async (incoming, response) => {
    const raw = await readText(incoming);
    const at = performance.now();
    const [api, format] = ALL_FORMATS.find(([, { path }]) => path.test(incoming.url)) ?? [];
    if (!format) return refuse(response, { status: 404, error: 'no such path' });

    const body = JSON.parse(raw);
    const history = format.history(body);
    const results = history.flatMap((message) => message.results ?? []);
    const request = {
      ...{ api, at, raw, body, history, url: incoming.url, headers: incoming.headers },
      key: format.key(incoming.headers),
      tools: format.tools(body) ?? [],
      results: results.map(({ output }) => output),
      closed: new Promise((resolve) => response.on('close', resolve)),
    };
    const serial = requests.push(request);

    // Providers refuse a history in which a call has no result, or more than one.
    const ids = history.flatMap((message) => message.calls ?? []);
    if (new Set(ids).size < ids.length || String(ids) !== String(results.map(({ id }) => id))) {
      return refuse(response, { status: 400, error: 'calls and results do not pair up' });
    }
    const entry = Array.isArray(script) ? (script[serial - 1] ?? done) : script;
    const reply = await (typeof entry === 'function' ? entry(request) : entry);
    return reply.status ? refuse(response, reply, format) : stream(response, format, reply, serial);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    requests,
    /** What each call returned, as the model last saw it. */
    results: () => requests.at(-1).results,
    close: () => server.close().closeAllConnections(),
  };
}

function refuse(response, { status, error: message = 'try later', headers }, format) {
  const error = { type: 'error', message, code: status, status: 'ERROR' };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(format?.errorBody?.(message) ?? { type: 'error', error }));
}

function stream(response, format, reply, serial) {
  const { text = '', chunks = 1, calls = [], usage, breaks } = reply;
  const size = Math.ceil(text.length / chunks);
  const frames = [
    ...format.frames({
      ...reply,
      serial,
      usage: { input: 100, cached: 0, output: 10, ...usage },
      pieces: text
        ? Array.from({ length: chunks }, (_, i) => text.slice(i * size, (i + 1) * size))
        : [],
      calls: calls.map(({ tool, input, json = JSON.stringify(input), id }, index) => ({
        ...{ tool, input, id: id ?? `call_${serial}_${index}` },
        halves: [json.slice(0, json.length >> 1), json.slice(json.length >> 1)],
      })),
    }),
  ];
  const sent = breaks
    ? frames.slice(0, frames.indexOf(MIDWAY))
    : frames.filter((frame) => frame !== MIDWAY);

  const body = Buffer.isBuffer(sent[0]) ? Buffer.concat(sent) : sent.join('');
  response.writeHead(200, { 'content-type': format.contentType ?? 'text/event-stream' });
  if (!breaks || breaks === 'end') response.end(body);
  else response.write(body, () => breaks === 'reset' && response.destroy());
}
