import * as z from 'zod';
import { LIMITS } from './limits.ts';
import { Environment, Id } from './scalars.ts';
import { Note, Session, SessionSummary } from './sessions.ts';

const directory = z.string().describe('Any folder of the project.');
const text = z.string().trim().min(1, 'say what to remember').max(LIMITS.noteCharacters);

/** The methods for what outlasts a task. */
export const MEMORY_METHODS = {
  'session.list': {
    summary: 'Sessions, the last used first.',
    role: 'reader',
    input: z.strictObject({
      directory: directory.optional().describe("Only this project's."),
      mine: z.boolean().optional().describe('Only those in which you have written.'),
      limit: z.int().min(1).max(1000).default(50),
    }),
    output: z.array(SessionSummary),
  },
  'session.get': {
    summary: "A session's version, its last turns and its standing constraints.",
    role: 'reader',
    input: z.strictObject({
      session_id: Id,
      limit: z.int().min(1).max(LIMITS.sessionTurns).default(20).describe('The most turns.'),
    }),
    output: Session,
  },
  'session.forget': {
    summary: 'Drops a standing constraint.',
    role: 'executor',
    input: z.strictObject({
      session_id: Id,
      text: z.string().describe('As `session.get` gave it.'),
    }),
    output: Session,
  },
  'memory.get': {
    summary: 'What agents are told about a project: its notes, and its files of rules.',
    role: 'reader',
    input: z.strictObject({ directory }),
    output: z.object({ project: z.string(), notes: z.array(Note), files: z.array(z.string()) }),
  },
  'memory.change': {
    summary: "Adds, rewrites and forgets a project's notes, all or none. Returns its notes.",
    role: 'executor',
    input: z.strictObject({
      directory,
      env: Environment.optional().describe('Its keys are masked in the notes.'),
      add: z.array(text).default([]),
      rewrite: z.array(z.strictObject({ note_id: Id, text })).default([]),
      forget: z.array(Id).default([]),
    }),
    output: z.array(Note),
  },
} as const;
