import type {
  LanguageModelV4Message,
  LanguageModelV4Prompt,
  SharedV4ProviderOptions,
} from '@ai-sdk/provider';
import { INSTRUCTIONS_PLACEHOLDER } from '../protocol/model-config.ts';
import type { Part, Route } from '../protocol/models.ts';
import { isObject } from '../protocol/parts.ts';

export type Message =
  | { role: 'user'; text: string }
  | { role: 'assistant'; model: string; content: Part[] }
  | ToolMessage;

export interface ToolMessage {
  role: 'tool';
  callId: string;
  tool: string;
  /** The call, on one line. */
  title: string;
  output: string;
  /** Sent in place of an output that repeats. */
  brief?: string;
  /** Sent after it. */
  rules?: string;
  failed: boolean;
  refused: boolean;
}

export function sentOf({ output, brief = output, rules }: ToolMessage): string {
  return rules ? `${brief}\n\n${rules}` : brief;
}

type AssistantContent = Extract<LanguageModelV4Message, { role: 'assistant' }>['content'];

const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

const MARKING_APIS: Route['api'][] = ['anthropic', 'bedrock', 'vertex'];
/** The project's rules and a session's turns, with which later tasks begin too. */
const END_OF_SHARED = /(?<=^<\/(?:rules|notes|turn)>\n)(?=\s*\S)/m;

export function fillTemplate(template: string | undefined, instructions: string): string {
  // As a string, the replacement would have its "$" patterns expanded.
  return template?.replace(INSTRUCTIONS_PLACEHOLDER, () => instructions) ?? instructions;
}

/** The history as the route's model must see it. As it grows, what went before stays the same. */
export function toPrompt(
  instructions: string,
  messages: readonly Message[],
  { name: model, api }: Pick<Route, 'name' | 'api'>,
): LanguageModelV4Prompt {
  const prompt: LanguageModelV4Prompt = [
    { role: 'system', content: instructions, providerOptions: CACHE_MARK },
  ];
  let author = model;
  // Vendors differ in which characters an id may hold.
  const idOf = (id: string) => (author === model ? id : id.replace(/[^\w-]/g, '_'));

  for (const message of messages) {
    if (message.role === 'user') {
      const isShared = prompt.length === 1 && MARKING_APIS.includes(api);
      prompt.push({ role: 'user', content: partsOf(message.text, isShared) });
    } else if (message.role === 'assistant') {
      author = message.model;
      const content = message.content.flatMap((part) => toContent(part, author === model, idOf));
      if (content.some((part) => part.type !== 'reasoning')) {
        prompt.push({ role: 'assistant', content });
      }
    } else {
      const result = {
        type: 'tool-result',
        toolCallId: idOf(message.callId),
        toolName: message.tool,
        output: { type: message.failed ? 'error-text' : 'text', value: sentOf(message) },
      } as const;
      const last = prompt.at(-1);
      if (last?.role === 'tool') last.content.push(result);
      else prompt.push({ role: 'tool', content: [result] });
    }
  }

  // Anthropic caches only up to a mark. The older one finds what the last request cached.
  for (const message of prompt.filter(({ role }) => role !== 'assistant').slice(-2)) {
    message.providerOptions = CACHE_MARK;
  }
  return prompt;
}

/** A cache is found only at the end of a part, so each piece that later tasks share is one. */
function partsOf(text: string, isShared: boolean) {
  return (isShared ? text.split(END_OF_SHARED) : [text]).map((piece, index, { length }) => ({
    type: 'text' as const,
    text: piece,
    providerOptions: index === length - 2 ? CACHE_MARK : undefined,
  }));
}

/** Reasoning and signatures mean something only to the model that wrote them. Others refuse them. */
function toContent(part: Part, own: boolean, idOf: (id: string) => string): AssistantContent {
  const providerOptions = own ? (part.opaque as SharedV4ProviderOptions | undefined) : undefined;
  switch (part.type) {
    case 'text':
      return part.text.trim() ? [{ type: 'text', text: part.text, providerOptions }] : [];
    case 'reasoning':
      return own ? [{ type: 'reasoning', text: part.text, providerOptions }] : [];
    case 'call': {
      const input = isObject(part.input) ? part.input : {};
      const call = { toolCallId: idOf(part.id), toolName: part.tool, input, providerOptions };
      return [{ type: 'tool-call', ...call }];
    }
  }
}
