import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type * as z from 'zod';
import { BUILT_IN_AGENTS } from '../agents/built-in/index.ts';
import { BUILT_IN_PIPELINES } from '../orchestration/pipelines/built-in/index.ts';
import { problemsIn, unknown } from '../orchestration/pipelines/validation.ts';
import { AgentDefinition } from '../protocol/agents.ts';
import { AgencyError, messageOf } from '../protocol/errors.ts';
import type { Problem } from '../protocol/issues.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import type { Output } from '../protocol/methods.ts';
import { PipelineFile } from '../protocol/pipelines.ts';
import { AGENT_TOOLS } from '../tools/registry.ts';
import { isFolder, repositoryTop } from '../workspace/paths.ts';
import { loadYaml, parseYaml } from './yaml-file.ts';

const YAML_FILE = /^([^.].*)\.ya?ml$/i;

/** The definitions of one kind. Each is read and checked when it is first asked for. */
export class Shelf<Definition extends { id: string }> {
  readonly #read = new Map<string, Definition>();

  constructor(
    private readonly noun: string,
    private readonly schema: z.ZodType<Definition>,
    private readonly builtIn: ReadonlyMap<string, string>,
    /** The paths of the user's files, by id. They take the place of built-in ones. */
    readonly files: ReadonlyMap<string, string[]>,
    private readonly check: (definition: Definition) => Problem[],
  ) {}

  get ids(): string[] {
    return [...new Set([...this.builtIn.keys(), ...this.files.keys()])];
  }

  get = (id: string): Definition => {
    const definition = this.#read.get(id) ?? this.#load(id.toLowerCase());
    this.#read.set(id, definition);
    return definition;
  };

  #load(id: string): Definition {
    const { noun, schema } = this;
    const check = (definition: Definition) =>
      definition.id === id
        ? this.check(definition)
        : [{ path: ['id'], message: `make it "${id}": the file's name, in lower case` }];

    const [file, twin] = this.files.get(id) ?? [];
    if (twin) throw new AgencyError('config', `${file} and ${twin} define one ${noun}. Keep one.`);
    if (file) return loadYaml(schema, file, check);
    const text = this.builtIn.get(id);
    if (text) return parseYaml(schema, text, `the built-in ${id}.yaml`, check);
    throw new AgencyError(
      'invalid',
      `There is no ${noun} "${id}". Use one of: ${this.ids.join(', ')}.`,
    );
  }
}

export interface Definitions {
  agents: Shelf<AgentDefinition>;
  pipelines: Shelf<PipelineFile>;
}

export const BUILT_IN = shelvesOf(new Map(), new Map());

/** The project's come before the repository's, and those before the user's. */
export function definitionsFor(root: string, home: LocalHome): Definitions {
  const places = [
    dirname(home.configFile),
    ...[repositoryTop(root), root].map((each) => join(each, '.agency')),
  ];
  const filesOf = (kind: string) =>
    new Map(places.flatMap((place) => [...filesIn(join(place, kind))]));
  const [agents, pipelines] = [filesOf('agents'), filesOf('pipelines')];
  return agents.size + pipelines.size > 0 ? shelvesOf(agents, pipelines) : BUILT_IN;
}

export function listDefinitions(root: string, home: LocalHome): Output<'definition.list'> {
  const { agents, pipelines } = definitionsFor(root, home);
  const list = ({ ids, files, get }: Definitions[keyof Definitions]) =>
    ids.map((id) => {
      const file = files.get(id)?.[0];
      try {
        return { id, file, summary: get(id).summary };
      } catch (error) {
        return { id, file, summary: '', problem: messageOf(error) };
      }
    });
  return { pipelines: list(pipelines), agents: list(agents) };
}

function filesIn(folder: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  for (const name of isFolder(folder) ? readdirSync(folder) : []) {
    const id = YAML_FILE.exec(name)?.[1]?.toLowerCase();
    if (id) files.set(id, [...(files.get(id) ?? []), join(folder, name)]);
  }
  return files;
}

function shelvesOf(
  agentFiles: Map<string, string[]>,
  pipelineFiles: Map<string, string[]>,
): Definitions {
  const agents = new Shelf('agent', AgentDefinition, BUILT_IN_AGENTS, agentFiles, ({ tools }) =>
    tools.flatMap((tool, index) => unknown('tool', [tool], AGENT_TOOLS, ['tools', index])),
  );
  const checkPipeline = (file: PipelineFile): Problem[] => {
    if ('steps' in file) return problemsIn(file, agents);
    const others = pipelines.ids.filter((id) => id !== file.id);
    return [
      ...file.choose.flatMap(({ pipeline }, index) =>
        unknown('pipeline', [pipeline], others, ['choose', index, 'pipeline']),
      ),
      ...unknown('pipeline', [file.otherwise], others, ['otherwise']),
    ];
  };
  const pipelines: Shelf<PipelineFile> = new Shelf(
    'pipeline',
    PipelineFile,
    BUILT_IN_PIPELINES,
    pipelineFiles,
    checkPipeline,
  );
  return { agents, pipelines };
}
