/** From first served to last. */
export const PRIORITIES = ['P0', 'P1', 'P2'] as const;
