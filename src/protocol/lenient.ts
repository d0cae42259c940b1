/** Broken JSON stays text and is refused later. Mending it could run half a command. */
export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    return text;
  }
}
