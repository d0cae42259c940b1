import type { LanguageModelV4CallOptions } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { isClaude, splitName } from './names.ts';

export type Sampling = Pick<LanguageModelV4CallOptions, 'temperature' | 'reasoning'>;

/** OpenAI's reasoning models refuse a temperature. Gemini 3 and later take one, and then loop. */
const FIXED_TEMPERATURE = /(^|[./])(gpt-[5-9](?!.*chat)|o\d|gemini-(?![12]\.))/;

/** A model whose temperature is fixed is made precise by thinking harder. */
export async function samplingFor({ name, style }: Route): Promise<Sampling> {
  if (style === 'balanced') return {};
  if (await takesTemperature(splitName(name).model)) {
    return { temperature: style === 'precise' ? 0 : 1 };
  }
  return style === 'precise' ? { reasoning: 'high' } : {};
}

async function takesTemperature(model: string): Promise<boolean> {
  if (!isClaude(model)) return !FIXED_TEMPERATURE.test(model);
  const { getAnthropicLanguageModelEntry } = await import('@ai-sdk/anthropic/internal');
  // Gateways write a version as 4.5.
  const entry = getAnthropicLanguageModelEntry(model.replaceAll('.', '-'));
  const { temperature } = entry.capabilities.language.sampling;
  return temperature !== false && temperature !== 'unknown';
}
