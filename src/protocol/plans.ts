import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { CommandLine } from './tools.ts';

const text = (limit: number) => z.string().trim().min(1).max(limit);

export const PlanStep = z.object({
  id: text(100),
  goal: text(8000),
  files: z.array(text(1000)).max(500).default([]),
  after: z.array(text(100)).default([]),
  agent: z.string().optional(),
  check: z.union([z.literal(''), CommandLine]).optional(),
});
export type PlanStep = z.infer<typeof PlanStep>;

export const Plan = z.object({
  steps: z
    .array(PlanStep)
    .min(1)
    .max(LIMITS.planSteps, `merge them to ${LIMITS.planSteps} at most`),
});
export type Plan = z.infer<typeof Plan>;

export const Review = z.object({
  verdict: z.enum(['approve', 'request_changes']),
  findings: z
    .array(z.object({ file: z.string().max(1000), line: z.int().optional(), message: text(4000) }))
    .max(100)
    .default([]),
});
export type Review = z.infer<typeof Review>;
