import { clip } from '../protocol/text.ts';
import type { ToolRegistry } from '../tools/registry.ts';

const OTHER = 'other';

/** A model can call a tool by any name, with any text in it. */
export function toolLabel(tools: ToolRegistry, name: string): string {
  return tools.get(name) ? name : OTHER;
}

/** Lets the first `limit` names through, and calls all later ones "other". */
export function boundedLabel(limit: number): (name: string) => string {
  const known = new Set<string>();
  return (name) => {
    const label = clip(name, 100);
    if (known.size < limit) known.add(label);
    return known.has(label) ? label : OTHER;
  };
}
