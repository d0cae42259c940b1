import * as z from 'zod';
import { VariableName } from './scalars.ts';

export const TelemetryConfig = z.strictObject({
  endpoint: z
    .url({ protocol: /^https?$/, error: 'write a full URL, such as http://127.0.0.1:4318' })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'keep credentials out of it; use headers_env')
    .optional()
    .describe('An OpenTelemetry collector that takes OTLP over HTTP. Without it, nothing is sent.'),
  protocol: z.enum(['http/protobuf', 'http/json']).default('http/protobuf'),
  headers_env: z
    .record(z.string().regex(/^[\w-]+$/, "give a header's name"), VariableName)
    .default({})
    .describe("For each header, the server's environment variable that holds its value."),
  sample_ratio: z
    .number()
    .min(0)
    .max(1)
    .default(0.01)
    .describe('The share that is sent of the traces in which nothing failed or timed out.'),
  include_content: z
    .boolean()
    .default(false)
    .describe('Also send goals, prompts, replies, commands, their output and error messages.'),
  service_name: z.string().min(1).default('agency'),
});
export type TelemetryConfig = z.infer<typeof TelemetryConfig>;
