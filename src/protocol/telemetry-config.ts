import * as z from 'zod';

export const TelemetryConfig = z.strictObject({});
export type TelemetryConfig = z.infer<typeof TelemetryConfig>;
