import type * as z from 'zod';
import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import { describeIssues } from '../protocol/issues.ts';
import { BaseUrl, CloudProject, Region } from '../protocol/model-config.ts';
import type { Route } from '../protocol/models.ts';
import { type Provider, VENDORS } from './presets.ts';

type Address = Pick<Route, 'base_url' | 'region'>;

const AWS_REGION = ['AWS_REGION', 'AWS_DEFAULT_REGION'];
const VERTEX_REGION = ['GOOGLE_CLOUD_LOCATION', 'CLOUD_ML_REGION'];
const VERTEX_PROJECT = ['GOOGLE_CLOUD_PROJECT', 'ANTHROPIC_VERTEX_PROJECT_ID'];

/** Where the provider of the model `name` is reached. */
export function addressOf(name: string, provider: Provider, env: Environment): Address {
  const { api, baseUrlVariable } = provider;
  const urlVariables = baseUrlVariable ? [baseUrlVariable] : [];
  const url = (firstSet(urlVariables, BaseUrl, env) ?? provider.base_url)?.replace(/\/+$/, '');
  const missing = (setting: string, [variable]: string[]): never => {
    const remedy = `Give its provider a ${setting}${variable ? `, or export ${variable}` : ''}.`;
    throw new AgencyError('config', `${name} cannot be reached. ${remedy}`);
  };

  switch (api) {
    case 'azure': {
      const endpoint = url ?? missing('base_url', urlVariables);
      const isWhole = endpoint.endsWith('/v1');
      return { base_url: isWhole ? endpoint : `${endpoint.replace(/\/openai$/, '')}/openai/v1` };
    }
    case 'bedrock': {
      const region =
        provider.region ?? firstSet(AWS_REGION, Region, env) ?? missing('region', AWS_REGION);
      return { base_url: url ?? `https://bedrock-runtime.${region}.amazonaws.com`, region };
    }
    case 'vertex': {
      const region = provider.region ?? firstSet(VERTEX_REGION, Region, env) ?? 'global';
      const project =
        provider.project ??
        firstSet(VERTEX_PROJECT, CloudProject, env) ??
        missing('project', VERTEX_PROJECT);
      const root = withVersion(url ?? `https://${vertexHost(region)}`, '/v1');
      return { base_url: `${root}/projects/${project}/locations/${region}`, region };
    }
    case 'anthropic':
    case 'google': {
      const usual = new URL(VENDORS[api].baseUrl);
      return { base_url: withVersion(url ?? usual.origin, usual.pathname) };
    }
    default:
      return { base_url: url ?? VENDORS[api].baseUrl };
  }
}

export function firstSet(variables: string[], schema: z.ZodType<string>, env: Environment) {
  const variable = variables.find((name) => env[name]);
  if (!variable) return undefined;
  const parsed = schema.safeParse(env[variable]?.trim());
  if (parsed.success) return parsed.data;
  throw new AgencyError('config', `${variable}: ${describeIssues(parsed.error)}`);
}

/** Anthropic's and Google's own clients take the URL without its version, so users write both. */
function withVersion(url: string, version: string): string {
  return /\/v\d\w*$/.test(url) ? url : url + version;
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  const isContinent = region === 'us' || region === 'eu';
  return isContinent
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}
