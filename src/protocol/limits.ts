export const MIB = 1024 * 1024;

/** The limits that a client can run into. docs/limits.md lists them with the server's own. */
export const LIMITS = {
  requestBytes: 32 * MIB,
  attachmentBytes: 8 * MIB,
  goalCharacters: 200_000,
  searchHits: 1000,
  searchLines: 5000,
  batchCalls: 100,
  requestsPerSecond: 500,
  requestBurst: 2500,
  openStreams: 4000,
  childDepth: 4,
  childrenPerTask: 100,
  planSteps: 40,
  pipelineSteps: 200,
  sessionTurns: 5000,
  noteCharacters: 1000,
  notesCharacters: 20_000,
  deadlineMs: 30 * 24 * 3_600_000,
} as const;
