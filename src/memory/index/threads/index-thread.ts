import { workerData } from 'node:worker_threads';
import { Contents, type Helpers } from '../contents.ts';
import { serve } from './thread.ts';

const helpers: Helpers = serve<Helpers>(new Contents(workerData, () => helpers));
