import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { splitName } from './routes.ts';

/** Loads only the package that the route needs: together they would double start-up time. */
export async function connectModel(
  route: Route,
  key: string | undefined,
  fetch: typeof globalThis.fetch,
): Promise<LanguageModelV4> {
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
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const options = { name: 'compatible', baseURL, fetch, apiKey: key, includeUsage: true };
      return createOpenAICompatible(options)(model);
    }
  }
}
