import * as z from 'zod';
import { BaseUrl } from './model-config.ts';
import { Timeout, VariableName } from './scalars.ts';

const HUB_NAME = /^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/;
const OF_ENDPOINTS = ['api_key_env', 'dimensions', 'batch_size', 'timeout_ms'] as const;

const EmbeddingModel = z
  .strictObject({
    model: z
      .string()
      .min(1)
      .optional()
      .describe("OWNER/NAME on the Hugging Face hub, or with base_url the endpoint's own name."),
    folder: z
      .string()
      .regex(/^(\/|~\/)./, 'start the path with / or ~/')
      .optional()
      .describe('Holds model.safetensors and tokenizer.json. Nothing is downloaded.'),
    base_url: BaseUrl.optional().describe(
      'An OpenAI-compatible endpoint. Your code is sent to it.',
    ),
    api_key_env: VariableName.optional().describe('The variable that holds its key.'),
    dimensions: z.int().positive().optional().describe('Asks the endpoint for shorter vectors.'),
    batch_size: z.int().min(2).max(2048).optional().describe('Texts in a request. 64 if unset.'),
    timeout_ms: Timeout.optional().describe('Of each request. A minute if unset.'),
  })
  .superRefine((config, context) => {
    const refuse = (key: string, message: string) =>
      context.addIssue({ code: 'custom', path: [key], message });
    const { model, folder, base_url } = config;
    if (folder && (model || base_url)) refuse('folder', 'give this or a model, not both');
    if (base_url) {
      if (!model) refuse('model', 'name the model that the endpoint serves');
      return;
    }
    if (model && !HUB_NAME.test(model)) {
      refuse('model', 'write it as OWNER/NAME; use base_url for an endpoint, or folder for a path');
    }
    for (const key of OF_ENDPOINTS) if (config[key]) refuse(key, 'it needs base_url');
  });
export type EmbeddingModel = z.infer<typeof EmbeddingModel>;

export const EmbeddingsConfig = z
  .union([EmbeddingModel, z.string().pipe(z.literal('off', 'write off, or { model: OWNER/NAME }'))])
  .describe('The model by which search knows meaning, or "off".');
export type EmbeddingsConfig = z.infer<typeof EmbeddingsConfig>;

export const VectorStatus = z.object({
  state: z.enum(['off', 'loading', 'downloading', 'embedding', 'ready', 'failed']),
  model: z.string().optional(),
  files: z.number().describe('How many have vectors.'),
  files_waiting: z.number(),
  download: z.object({ bytes: z.number(), total: z.number().optional() }).optional(),
  fault: z.string().optional().describe('Why search goes by words alone for now.'),
});
export type VectorStatus = z.infer<typeof VectorStatus>;
