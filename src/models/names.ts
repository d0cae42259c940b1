export function splitName(name: string): { provider: string; model: string } {
  const slash = name.indexOf('/');
  return { provider: name.slice(0, slash), model: name.slice(slash + 1) };
}

/** Clouds and gateways put a vendor, a region or a version around the name. */
export function isClaude(model: string): boolean {
  return model.includes('claude');
}
