import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { EmbeddingModel } from '../../protocol/embeddings-config.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Embedder } from './embedder.ts';
import type { DownloadOptions, HubModel } from './hub.ts';

/** docs/embeddings.md says how it was chosen. */
export const DEFAULT_MODEL: HubModel = {
  name: 'sentence-transformers/all-MiniLM-L6-v2',
  commit: '1110a243fdf4706b3f48f1d95db1a4f5529b4d41',
  checksums: {
    'tokenizer.json': 'cb202bfe2e3c98645018a6d12f182a434c9d3e02',
    'model.safetensors': '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db',
  },
};

/** Downloads, and an endpoint's vectors, are kept in `directory`. */
export async function openEmbedder(
  config: EmbeddingModel,
  directory: string,
  options: DownloadOptions,
): Promise<Embedder> {
  const { base_url, folder } = config;
  if (base_url) {
    const { openRemoteEmbedder } = await import('./remote-embedder.ts');
    return openRemoteEmbedder({ ...config, base_url }, join(directory, 'vectors'), options);
  }
  const { StaticEmbedder } = await import('./static-embedder.ts');
  if (folder) return new StaticEmbedder(folder.replace(/^~/, () => options.env.HOME ?? homedir()));

  const { fetchModel } = await import('./hub.ts');
  const model = hubModelOf(config);
  const downloaded = await fetchModel(model, folderOf(model, directory), options);
  try {
    return new StaticEmbedder(downloaded);
  } catch (error) {
    throw new Error(`${messageOf(error)} It is downloaded again if you delete its folder.`);
  }
}

export function isOnDisk(config: EmbeddingModel, directory: string): boolean {
  if (config.base_url) return false;
  return config.folder !== undefined || existsSync(folderOf(hubModelOf(config), directory));
}

function hubModelOf({ model: name = DEFAULT_MODEL.name }: EmbeddingModel): HubModel {
  return name === DEFAULT_MODEL.name ? DEFAULT_MODEL : { name };
}

function folderOf({ name, commit = 'main' }: HubModel, directory: string): string {
  return join(directory, 'models', name, commit);
}
