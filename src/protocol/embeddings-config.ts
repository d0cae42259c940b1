import * as z from 'zod';

export const EmbeddingsConfig = z.union([z.literal('off'), z.strictObject({})]);
export type EmbeddingsConfig = z.infer<typeof EmbeddingsConfig>;
