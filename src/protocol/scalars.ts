import * as z from 'zod';

export const Name = z
  .string()
  .regex(/^[a-z][\w.-]*$/i, 'use letters, digits, "-", "_" and ".", and start with a letter');

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'give the name of an environment variable, not its value');

export const FilePath = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'a path has no NUL in it');

const MAX_TIMER_MS = 24 * 60 * 60 * 1000;
export const Timeout = z.int('give a whole number of milliseconds').positive().max(MAX_TIMER_MS);

export const Environment = z
  .record(z.string(), z.string())
  .describe("The caller's variables. Keys are kept in memory only.");

export const Id = z
  .string()
  .toLowerCase()
  .regex(/^[0-9a-f]{1,32}$/, 'an id is made of the digits 0-9 and a-f')
  .describe('An id, or a unique prefix of one.');

export const asMap = (example: string) => ({
  error: ({ code }: { code: string }) =>
    code === 'invalid_type' ? `write it as { ${example} }` : undefined,
});

export const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.union([item, z.array(item).min(1)]);
