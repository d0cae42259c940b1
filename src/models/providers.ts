import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { bedrockModel, vertexModel } from './clouds.ts';
import type { Key } from './credentials.ts';
import { createFetch } from './fetch.ts';
import { splitName } from './names.ts';
import type { Network } from './network.ts';
import { VENDORS } from './presets.ts';
import { type Sampling, samplingFor } from './style.ts';

const REMEMBERED = 64;

/** Given no key, the vendors' packages would take one from the server's environment. */
const NO_KEY: Key = { secret: 'none' };

interface Connected {
  model: LanguageModelV4;
  sampling: Sampling;
}

/** Making one builds its schemas, which takes longer than all the rest of a call. */
const models = new Map<string, Promise<Connected>>();

export function connectModel(route: Route, key: Key | undefined, network: Network) {
  const { name, api, base_url, region, style } = route;
  const id = JSON.stringify([name, api, base_url, region, style, key, network]);
  if (models.size > REMEMBERED) models.clear();
  const model = models.get(id) ?? connect(route, key, network);
  models.set(id, model);
  return model;
}

async function connect(route: Route, key: Key | undefined, network: Network): Promise<Connected> {
  const model = await createModel(route, key, createFetch(network));
  return { model, sampling: await samplingFor(route) };
}

/** Loads only the package that the route needs: together they would double start-up time. */
async function createModel(route: Route, key: Key | undefined, fetch: typeof globalThis.fetch) {
  const { model } = splitName(route.name);
  const baseURL = route.base_url;
  const settings = { baseURL, fetch, apiKey: (key ?? NO_KEY).secret };

  switch (route.api) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(model);
    case 'bedrock':
      return bedrockModel(route, key ?? NO_KEY, fetch);
    case 'vertex':
      return vertexModel(route, key ?? NO_KEY, fetch);
    // Azure's v1 API is OpenAI's. It takes a key and an Entra token alike as the bearer.
    case 'azure':
    case 'openai-responses':
      return (await import('@ai-sdk/openai')).createOpenAI(settings).responses(model);
    case 'openai-chat': {
      // OpenAI's own newer models refuse parameters that every other such server takes.
      if (baseURL === VENDORS[route.api].baseUrl) {
        return (await import('@ai-sdk/openai')).createOpenAI(settings).chat(model);
      }
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const options = { ...settings, name: 'compatible', apiKey: key?.secret, includeUsage: true };
      return createOpenAICompatible(options)(model);
    }
  }
}
