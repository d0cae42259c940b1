import type { LanguageModelV4 } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { newId } from '../store/hashes.ts';
import type { Key } from './credentials.ts';
import { isClaude, splitName } from './names.ts';

type Fetch = typeof globalThis.fetch;

/** Claude takes Anthropic's own messages, with their cache marks. Other models take Converse. */
export async function bedrockModel(route: Route, key: Key, fetch: Fetch): Promise<LanguageModelV4> {
  const { model } = splitName(route.name);
  const { id: accessKeyId = '', secret: secretAccessKey, session: sessionToken } = key;
  // For any of these that is left out, the package would look in the server's environment.
  const settings = {
    baseURL: route.base_url,
    region: route.region,
    fetch,
    apiKey: accessKeyId ? '' : key.secret,
    credentialProvider: async () => ({ accessKeyId, secretAccessKey, sessionToken }),
  };
  if (!isClaude(model)) {
    return (await import('@ai-sdk/amazon-bedrock')).createAmazonBedrock(settings)(model);
  }
  const { createAmazonBedrockAnthropic } = await import('@ai-sdk/amazon-bedrock/anthropic');
  return createAmazonBedrockAnthropic(settings)(model);
}

/** The package for Vertex adds little to these but Google's own search for credentials. */
export async function vertexModel(route: Route, key: Key, fetch: Fetch): Promise<LanguageModelV4> {
  const { model } = splitName(route.name);
  const common = { fetch, headers: { authorization: `Bearer ${key.secret}` } };
  if (!isClaude(model)) {
    const { GoogleLanguageModel } = await import('@ai-sdk/google/internal');
    return new GoogleLanguageModel(model, {
      ...common,
      provider: 'google.vertex.chat',
      baseURL: `${route.base_url}/publishers/google`,
      generateId: () => `call_${newId()}`,
    });
  }
  const { AnthropicLanguageModel } = await import('@ai-sdk/anthropic/internal');
  return new AnthropicLanguageModel(model, {
    ...common,
    provider: 'googleVertex.anthropic.messages',
    baseURL: `${route.base_url}/publishers/anthropic/models`,
    buildRequestUrl: (baseURL) => `${baseURL}/${model}:streamRawPredict`,
    transformRequestBody: (body) => ({
      ...body,
      model: undefined,
      anthropic_version: 'vertex-2023-10-16',
    }),
    supportsNativeStructuredOutput: false,
    supportsStrictTools: false,
  });
}
