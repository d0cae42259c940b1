import { Deserializer, Serializer } from 'node:v8';
import type { Document } from '../ranking/document.ts';

// With `v8.serialize`, a document's arrays would be views that keep a whole cache file in memory.

export function pack(document: Document): Uint8Array {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(document);
  return serializer.releaseBuffer();
}

export function unpack(bytes: Uint8Array): Document {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}
