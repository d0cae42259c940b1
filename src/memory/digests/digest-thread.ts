import { digest } from '../digest.ts';
import { serve } from '../index/threads/thread.ts';
import { outcomeOf } from './outcome.ts';

const functions = { digest, outcomeOf };
export type DigestFunctions = typeof functions;

serve(functions);
