// The schemas and the method reference are made from the protocol. `npm test -- -u` rewrites them.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { AgentDefinition } from '../../src/protocol/agents.ts';
import { ProjectConfig, UserConfig } from '../../src/protocol/config.ts';
import { EventDraft } from '../../src/protocol/events.ts';
import { METHODS } from '../../src/protocol/methods.ts';
import { PipelineFile } from '../../src/protocol/pipelines.ts';
import { PolicyRules } from '../../src/protocol/policy.ts';
import { scratchFolder } from '../support/scratch.js';

const jsonSchema = (schema) => z.toJSONSchema(schema, { io: 'input' });

test.each([
  ['config', UserConfig],
  ['project-config', ProjectConfig],
  ['policy', PolicyRules],
  ['agent', AgentDefinition],
  ['pipeline', PipelineFile],
])('the %s schema is current', async (name, schema) => {
  await expect(`${JSON.stringify(jsonSchema(schema), null, 2)}\n`).toMatchFileSnapshot(
    `../../schemas/${name}.json`,
  );
});

function fieldsOf(schema) {
  const { properties, required = [] } = jsonSchema(schema);
  return Object.entries(properties)
    .filter(([name]) => name !== 'type')
    .map(([name, field]) => ({
      ...field,
      label: `\`${name}${required.includes(name) ? '' : '?'}\``,
    }));
}

function describeField({ label, description, enum: values, default: usual }) {
  const facts = [
    values && `One of ${values.join(', ')}.`,
    description,
    String(usual ?? '') && `Default: ${usual}.`,
  ];
  const text = facts.filter(Boolean).join(' ');
  return `- ${label}${text && `: ${text}`}`;
}

test('the reference is current', async () => {
  const methods = Object.entries(METHODS).map(([name, { summary, role, input }]) =>
    [`### \`${name}\``, `${summary} Role: ${role}.`, fieldsOf(input).map(describeField).join('\n')]
      .join('\n\n')
      .trim(),
  );
  const events = EventDraft.options.map(
    (event) =>
      `| \`${event.shape.type.value}\` | ${fieldsOf(event)
        .map(({ label }) => label)
        .join(' ')} |`,
  );
  const page = [
    '# Methods and events',
    'Generated from `src/protocol`, which has the full types. [The API](api.md) says how to call them.',
    '## Methods',
    ...methods,
    '## Events',
    'Each also has `task_id`, `seq`, `type`, `time` and `trace_id`.',
    ['| Type | Fields |', '|---|---|', ...events].join('\n'),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/reference.md');
});

test('the import check refuses an import that goes up or across the wire', () => {
  const source = scratchFolder({
    'store/a.ts': "import type { B } from '../tools/b.ts';",
    'cli/c.ts': "await import('../store/a.ts');",
    'tools/b.ts': "import { a } from '../store/a.ts';",
  });
  const { status, stderr } = spawnSync(process.execPath, ['scripts/check-imports.js', source], {
    encoding: 'utf8',
  });
  expect(status).toBe(1);
  expect(stderr.match(/\w+\/\w\.ts must not/g).sort()).toEqual([
    'cli/c.ts must not',
    'store/a.ts must not',
  ]);
});
