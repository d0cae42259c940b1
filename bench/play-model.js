// Lets a person or another model be the model, to judge prompts and tools from the inside.
// Usage: node bench/play-model.js FOLDER
// Each request is written to FOLDER/N.request.json, and waits for FOLDER/N.reply.json, which holds
// { "text": "...", "calls": [{ "tool": "...", "input": { ... } }] }. Either part may be left out.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../test/support/scripted-model.js';
import { countRequest, countTokens } from './tokens.js';

const folder = process.argv[2];
mkdirSync(folder, { recursive: true });

const model = await startModel(async ({ body }) => {
  const turn = model.requests.length;
  writeFileSync(join(folder, `${turn}.request.json`), JSON.stringify(body, null, 1));
  const file = join(folder, `${turn}.reply.json`);
  for (;;) {
    await sleep(200);
    if (!existsSync(file)) continue;
    const written = readFileSync(file, 'utf8');
    try {
      return {
        ...JSON.parse(written),
        usage: { input: countRequest(body), output: countTokens(written) },
      };
    } catch (error) {
      writeFileSync(join(folder, `${turn}.error.txt`), `${error.message}\n`);
    }
  }
});

console.log(`providers:
  played: { api: openai-chat, base_url: "${model.url}/v1" }
models:
  default: { primary: played/model, timeout_ms: 3600000 }
scheduler: { job_buffer_ms: 3600000 }`);
