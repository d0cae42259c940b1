import type { Api, ProviderConfig } from '../protocol/model-config.ts';

export interface Preset {
  api: Api;
  baseUrl?: string;
  /** The first of these that is set holds the key. */
  keyVariables: string[];
  baseUrlVariable?: string;
  /** Used when no model is configured and this provider's key is set. */
  defaultModel?: string;
}

/** Each wire format's own vendor. */
export const VENDORS: Record<Api, { name: string; baseUrl: string }> = {
  anthropic: { name: 'anthropic', baseUrl: 'https://api.anthropic.com/v1' },
  google: { name: 'google', baseUrl: 'https://generativelanguage.googleapis.com/v1beta' },
  'openai-chat': { name: 'openai', baseUrl: 'https://api.openai.com/v1' },
  'openai-responses': { name: 'openai', baseUrl: 'https://api.openai.com/v1' },
};

/** Providers that need no config, in the order in which their keys are looked for. */
export const PRESETS: Record<string, Preset> = {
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
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    defaultModel: 'moonshotai/kimi-k2.7-code',
  },
  deepseek: {
    api: 'openai-chat',
    baseUrl: 'https://api.deepseek.com',
    keyVariables: ['DEEPSEEK_API_KEY'],
    defaultModel: 'deepseek-v4-pro',
  },
  ollama: { api: 'openai-chat', baseUrl: 'http://127.0.0.1:11434/v1', keyVariables: [] },
};

export function asPreset({ api, base_url, api_key_env }: ProviderConfig): Preset {
  return { api, baseUrl: base_url, keyVariables: api_key_env ? [api_key_env] : [] };
}
