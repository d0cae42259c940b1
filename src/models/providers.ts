import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { createFetch } from './fetch.ts';
import type { Network } from './network.ts';
import { VENDORS } from './presets.ts';
import { splitName } from './routes.ts';

const REMEMBERED = 64;

/** Making one builds its schemas, which takes longer than all the rest of a call. */
const models = new Map<string, Promise<LanguageModelV4>>();

export function connectModel(
  route: Route,
  key: string | undefined,
  network: Network,
): Promise<LanguageModelV4> {
  const id = JSON.stringify([
    route.name,
    route.api,
    route.base_url,
    route.timeout_ms,
    key,
    network,
  ]);
  if (models.size > REMEMBERED) models.clear();
  const model = models.get(id) ?? createModel(route, key, createFetch(network, route.timeout_ms));
  models.set(id, model);
  return model;
}

/** Loads only the package that the route needs: together they would double start-up time. */
async function createModel(route: Route, key: string | undefined, fetch: typeof globalThis.fetch) {
  const { model } = splitName(route.name);
  const baseURL = route.base_url;
  // Given no key, these packages would take one from the server's environment.
  const settings = { baseURL, fetch, apiKey: key ?? 'none' };

  switch (route.api) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(model);
    case 'openai-responses':
      return (await import('@ai-sdk/openai')).createOpenAI(settings).responses(model);
    case 'openai-chat': {
      // OpenAI's own newer models refuse parameters that every other such server takes.
      if (baseURL === VENDORS[route.api].baseUrl) {
        return (await import('@ai-sdk/openai')).createOpenAI(settings).chat(model);
      }
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const options = { name: 'compatible', baseURL, fetch, apiKey: key, includeUsage: true };
      return createOpenAICompatible(options)(model);
    }
  }
}
