import type { Api, OwnProviderConfig } from '../protocol/model-config.ts';
import { AWS_KEYS } from './credentials.ts';

export interface Provider extends OwnProviderConfig {
  /** The first of these that is set holds the key. */
  keyVariables: string[];
  /** Whether it may do without a key. */
  keyless?: boolean;
  baseUrlVariable?: string;
  /** Used when no model is configured and this provider's key is set. */
  defaultModel?: string;
}

/** Each wire format's own vendor. A cloud's URL depends on the account. */
export const VENDORS = {
  azure: { name: 'azure' },
  bedrock: { name: 'bedrock' },
  vertex: { name: 'vertex' },
  anthropic: { name: 'anthropic', baseUrl: 'https://api.anthropic.com/v1' },
  google: { name: 'google', baseUrl: 'https://generativelanguage.googleapis.com/v1beta' },
  'openai-chat': { name: 'openai', baseUrl: 'https://api.openai.com/v1' },
  'openai-responses': { name: 'openai', baseUrl: 'https://api.openai.com/v1' },
} satisfies Record<Api, { name: string; baseUrl?: string }>;

const CLOUDS: Record<string, Provider> = {
  azure: {
    api: 'azure',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    baseUrlVariable: 'AZURE_OPENAI_ENDPOINT',
  },
  bedrock: {
    api: 'bedrock',
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK', AWS_KEYS.secret],
    baseUrlVariable: 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME',
  },
  vertex: { api: 'vertex', keyVariables: ['CLOUDSDK_AUTH_ACCESS_TOKEN'] },
};

/** Providers that need no config, in the order in which their keys are looked for. */
export const PRESETS: Record<string, Provider> = {
  anthropic: {
    api: 'anthropic',
    keyVariables: ['ANTHROPIC_API_KEY'],
    baseUrlVariable: 'ANTHROPIC_BASE_URL',
    defaultModel: 'claude-sonnet-5-6',
  },
  openai: {
    api: 'openai-responses',
    keyVariables: ['OPENAI_API_KEY'],
    baseUrlVariable: 'OPENAI_BASE_URL',
    defaultModel: 'gpt-6.2-sol',
  },
  google: {
    api: 'google',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    baseUrlVariable: 'GOOGLE_GEMINI_BASE_URL',
    defaultModel: 'gemini-4-argon',
  },
  openrouter: {
    api: 'openai-chat',
    base_url: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    defaultModel: 'moonshotai/kimi-k2.7-code',
  },
  deepseek: {
    api: 'openai-chat',
    base_url: 'https://api.deepseek.com',
    keyVariables: ['DEEPSEEK_API_KEY'],
    defaultModel: 'deepseek-v4-pro',
  },
  ollama: {
    api: 'openai-chat',
    base_url: 'http://127.0.0.1:11434/v1',
    keyVariables: [],
    keyless: true,
  },
  ...CLOUDS,
};

/** What the config leaves unsaid of a cloud comes from that cloud's usual variables. */
export function asProvider(config: OwnProviderConfig): Provider {
  const { api, base_url, api_key_env, api_key_command } = config;
  // A submitter's variable must not say where a key that is not theirs goes.
  if (api_key_command) return { ...config, keyVariables: [], keyless: true };

  const cloud = CLOUDS[api];
  return {
    ...config,
    keyVariables: api_key_env ? [api_key_env] : (cloud?.keyVariables ?? []),
    keyless: !api_key_env && (!cloud || base_url !== undefined),
    baseUrlVariable: base_url ? undefined : cloud?.baseUrlVariable,
  };
}
