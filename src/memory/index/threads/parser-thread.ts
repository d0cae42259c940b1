import { outlineOf } from '../../blocks/outline.ts';
import { documentOf } from '../../ranking/document.ts';
import { pack } from '../packing.ts';
import type { Source } from '../sources.ts';
import { serve } from './thread.ts';

const functions = {
  outline: outlineOf,

  /** As bytes, which cost the server next to nothing to pass on, and are what the cache holds. */
  async documents(sources: readonly Source[]): Promise<Uint8Array[]> {
    const documents: Uint8Array[] = [];
    for (const { path, text } of sources) {
      documents.push(pack(documentOf(path, text, await outlineOf(path, text))));
    }
    return documents;
  },
};
export type ParserFunctions = typeof functions;

serve(functions);
