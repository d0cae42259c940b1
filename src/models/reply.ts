import type { LanguageModelV4StreamPart, LanguageModelV4Usage } from '@ai-sdk/provider';
import { parseArguments } from '../protocol/lenient.ts';
import type { Part } from '../protocol/models.ts';
import { ModelFailure } from './failure.ts';

export interface RawReply {
  content: Part[];
  usage: LanguageModelV4Usage;
  /** Why the model was stopped before it had finished, if it was. */
  cutShort?: 'length' | 'content-filter';
}

/** How vLLM, OpenRouter, DeepSeek and Gemini end a reply that they could not finish. */
const GAVE_UP = /abort|error|insufficient|^other$|malformed|unexpected/i;

type Prose = Extract<Part, { text: string }>;

/** Gathers a whole reply, or throws. No part of a broken stream is ever returned. */
export async function readReply(
  stream: ReadableStream<LanguageModelV4StreamPart>,
  onText: (text: string) => void,
): Promise<RawReply> {
  const content: Part[] = [];
  const open = new Map<string, Prose>();
  let reply: RawReply | undefined;

  for await (const chunk of stream) {
    switch (chunk.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = chunk.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type}:${chunk.id}`;
        const part: Prose = open.get(key) ?? { type, text: '' };
        if (!open.has(key)) content.push(part);
        open.set(key, part);
        if ('delta' in chunk) part.text += chunk.delta;
        part.opaque = chunk.providerMetadata ?? part.opaque;
        if (chunk.type === 'text-delta' && chunk.delta) onText(chunk.delta);
        if (chunk.type.endsWith('end')) open.delete(key);
        break;
      }
      case 'tool-call': {
        const { toolCallId: id, toolName: tool, providerMetadata: opaque } = chunk;
        content.push({ type: 'call', id, tool, input: parseArguments(chunk.input), opaque });
        break;
      }
      case 'finish': {
        const { unified, raw } = chunk.finishReason;
        if (unified === 'error' || (unified === 'other' && GAVE_UP.test(raw ?? ''))) {
          throw new ModelFailure(`The model gave up: ${raw}`, 'transient', { billed: chunk.usage });
        }
        if (unified === 'interrupted') break;
        const cutShort = unified === 'length' || unified === 'content-filter' ? unified : undefined;
        reply = { content, usage: chunk.usage, cutShort };
        break;
      }
      case 'error':
        throw chunk.error;
    }
  }
  if (!reply) throw new Error('the stream ended in the middle of the reply');
  return reply;
}
