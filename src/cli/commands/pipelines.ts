import type { Definition, Output } from '../../protocol/methods.ts';
import { type Context, currentFolder, EXIT, report } from '../context.ts';
import { table } from '../terminal.ts';

export function addPipelinesCommand(context: Context): void {
  context.program
    .command('pipelines')
    .description("list the pipelines and agents that a task here can use, and check the project's")
    .action(async () => {
      const all = await context.client.call('definition.list', { directory: currentFolder() });
      report(context, all, describeAll);
      if (problemsIn(all).length > 0) process.exitCode = EXIT.usage;
    });
}

function problemsIn({ pipelines, agents }: Output<'definition.list'>): string[] {
  return [...new Set([...agents, ...pipelines].flatMap(({ problem }) => problem ?? []))];
}

function describeAll(all: Output<'definition.list'>): string {
  const rowOf = ({ id, summary, file, problem }: Definition) => [
    `  ${id}`,
    [problem ? 'Broken: see below.' : summary, file].filter(Boolean).join('\n'),
  ];
  return [
    `Pipelines\n${table(all.pipelines.map(rowOf))}`,
    `Agents\n${table(all.agents.map(rowOf))}`,
    ...problemsIn(all),
  ].join('\n\n');
}
