/** From least to most power: a reader looks, an editor changes files, an executor runs commands. */
export const ROLES = ['reader', 'editor', 'executor'] as const;

export type Role = (typeof ROLES)[number];

export function covers(held: Role, needed: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(needed);
}
