/** The methods by which a client takes over a task, piece by piece. */
export const SNAPSHOT_METHODS = {} as const;
