import { sha256 } from '../../store/hashes.ts';

/** One part of a prompt. An agent is not told the version of a topic that it heard last. */
export interface Section {
  topic?: string;
  version?: string;
  text: string;
  /** The agent whose own words these are. */
  author?: string;
  logs?: Record<string, string>;
}

/** The version of each topic that an agent knows. */
export type Told = ReadonlyMap<string, string>;

/** It is told again whenever its text has changed. */
export function versioned(topic: string, text: string): Section {
  return { topic, version: sha256(text).slice(0, 8), text };
}

export function joined(sections: readonly Section[]) {
  const logs = sections.flatMap((section) => Object.entries(section.logs ?? {}));
  return {
    text: sections.flatMap(({ text }) => text || []).join('\n\n'),
    logs: logs.length > 0 ? Object.fromEntries(logs) : undefined,
  };
}
