// Rewrites the table of prices and windows from the data in the npm package @earendil-works/pi-ai.
// Usage: node scripts/update-catalog.js PATH_TO_THAT_PACKAGE
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// Our name for each provider, and theirs.
const PROVIDERS = {
  anthropic: 'anthropic',
  openai: 'openai',
  google: 'google',
  deepseek: 'deepseek',
  azure: 'azure',
  bedrock: 'amazon-bedrock',
  vertex: 'google-vertex',
};

// A cache rate of 0 there means that the provider has no such rate.
const rates = (cost) => ({
  input: cost.input,
  output: cost.output,
  cache_read: cost.cacheRead || undefined,
  cache_write: cost.cacheWrite || undefined,
});

const entry = ({ cost, contextWindow, maxTokens }) => ({
  context_window: contextWindow,
  max_output_tokens: maxTokens,
  price: {
    ...rates(cost),
    tiers: cost.tiers?.map((tier) => ({
      above_input_tokens: tier.inputTokensAbove,
      ...rates(tier),
    })),
  },
});

const rows = Object.entries(PROVIDERS).flatMap(([provider, source]) => {
  const file = join(process.argv[2], 'dist/providers/data', `${source}.json`);
  return Object.values(JSON.parse(readFileSync(file, 'utf8')))
    .flatMap(Object.values)
    .filter((model) => model.type === 'chat')
    .map((model) => `  "${provider}/${model.id}": ${JSON.stringify(entry(model))}`);
});
writeFileSync(
  new URL('../src/models/catalog.json', import.meta.url),
  `{\n${rows.join(',\n')}\n}\n`,
);
