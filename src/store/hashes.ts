import { hash, randomBytes } from 'node:crypto';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

export function newId(bytes = 8): string {
  return randomBytes(bytes).toString('hex');
}
