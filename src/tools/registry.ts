import * as z from 'zod';
import type { ToolOffer } from '../models/call.ts';
import { covers, type Role } from '../protocol/roles.ts';
import { applyChangesTool } from './built-in/apply-changes.ts';
import { codeSearch } from './built-in/code-search.ts';
import { editFile } from './built-in/edit-file.ts';
import { readFile } from './built-in/read-file.ts';
import { readLog } from './built-in/read-log.ts';
import { runCommand } from './built-in/run-command.ts';
import { writeFile } from './built-in/write-file.ts';
import type { Tool } from './tool.ts';

export const BUILT_IN_TOOLS = [
  readFile,
  codeSearch,
  editFile,
  writeFile,
  runCommand,
  readLog,
  applyChangesTool,
];

/** Those that a definition may list. */
export const AGENT_TOOLS = BUILT_IN_TOOLS.filter((tool) => tool !== applyChangesTool).map(
  ({ name }) => name,
);

/** Bounds and patterns are checked here, with better errors, so the model need not pay for them. */
const UNSENT = [
  'additionalProperties',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'pattern',
  // Where zod puts a string's patterns, if it has several.
  'allOf',
];

/** The only tools that agents can call. */
export class ToolRegistry {
  readonly #tools = new Map<string, { tool: Tool; offer: ToolOffer }>();

  constructor(tools: readonly Tool[]) {
    for (const tool of tools) this.#tools.set(tool.name, { tool, offer: offerOf(tool) });
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name)?.tool;
  }

  /** Those of `names` that the role can use, as a model is told of them. */
  offers(names: readonly string[], role: Role): ToolOffer[] {
    return names.flatMap((name) => {
      const entry = this.#tools.get(name);
      return entry && covers(role, entry.tool.role) ? [entry.offer] : [];
    });
  }
}

function offerOf({ name, description, input }: Tool): ToolOffer {
  const { $schema, ...inputSchema } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of UNSENT) delete jsonSchema[keyword];
    },
  });
  return { name, description, inputSchema: inputSchema as ToolOffer['inputSchema'] };
}
