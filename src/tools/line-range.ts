import * as z from 'zod';
import { RANGE } from '../memory/lines.ts';

export const LineRange = z.string().regex(RANGE, 'write it like "10-40"');
