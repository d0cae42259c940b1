import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { registryHosts } from '../../src/workspace/network/registries.ts';
import { settingsOf } from '../../src/workspace/network/settings.ts';
import { existing } from '../../src/workspace/paths.ts';
import { secretPaths } from '../../src/workspace/secrets.ts';
import { toolchainOf } from '../../src/workspace/toolchain.ts';
import { has } from '../support/needs.js';
import { machine } from '../support/shells.js';

function specOf(files, env) {
  const { boundary } = machine(files);
  return { ...boundary, toolchain: toolchainOf({ ...boundary.toolchain, ...env }) };
}

describe('an install asks for', () => {
  const pom = (tag, url) =>
    `<project><${tag}><repository><url>${url}</url></repository></${tag}></project>`;

  test.each([
    ['the public registry', 'cargo', {}, {}, ['index.crates.io', 'static.crates.io']],
    [
      "the user's mirror in its place",
      'npm',
      {
        'home/.npmrc': '\uFEFFregistry=https://a.test:8443/npm/\r\n; registry=https://old.test\r\n',
      },
      {},
      ['a.test:8443'],
    ],
    [
      "the mirror that comes first, and a scope's registry",
      'npm',
      {
        'project/.npmrc': '@team:registry=https://b.test/',
        'home/.npmrc': 'registry=https://c.test',
      },
      { npm_config_registry: 'https://me:MADE-UP@a.test' },
      ['a.test', 'b.test'],
    ],
    [
      'each of a list of mirrors',
      'go',
      {},
      { GOPROXY: 'https://a.test|https://b.test,direct' },
      ['a.test', 'b.test'],
    ],
    [
      'all of the public hosts, if a setting names one',
      'go',
      { 'home/.config/go/env': 'GOPROXY=https://proxy.golang.org,direct' },
      {},
      ['proxy.golang.org', 'sum.golang.org'],
    ],
    [
      'where a project fetches from, not where it publishes to',
      'maven',
      {
        'home/.m2/settings.xml': '<mirror><url>https://a.test/m2</url></mirror>',
        'project/pom.xml':
          pom('repositories', 'https://b.test') + pom('distributionManagement', 'https://c.test'),
      },
      {},
      ['a.test', 'b.test'],
    ],
  ])('%s', (_, registry, files, env, hosts) => {
    expect(registryHosts(registry, specOf(files, env))).toEqual(hosts);
  });

  test("nothing by a project's settings that are a link out of it, or a pipe", () => {
    const spec = specOf({
      'home/private': 'registry=https://a.test',
      'home/.npmrc': 'registry=https://b.test',
    });
    symlinkSync('../home/private', join(spec.root, '.npmrc'));
    execFileSync('mkfifo', [join(spec.root, '.yarnrc')]);
    expect(registryHosts('npm', spec)).toEqual(['b.test']);
  });
});

describe("the user's settings", () => {
  test.each([
    ['.npmrc', 'registry=https://a.test\n  _auth=MADE-UP\nproxy=http://MADE-UP\nkey="MADE-UP"'],
    [
      '.pip/pip.conf',
      '[global]\nproxy = me:MADE-UP@b\nextra-index-url =\n  https://MADE-UP@a.test',
    ],
    ['.cargo/config.toml', 'registries.a = { token = "MADE-UP" }\nindex = "https://a.test"'],
    [
      '.m2/settings.xml',
      `<!-- <servers> MADE-UP --><proxies/><url>https://me:MADE-UP@a.test</url>
       <servers >\n<password>MADE-UP</password></servers><properties><a>MADE-UP</a></properties>`,
    ],
  ])('in %s are hidden, and shown with their mirror but no login', (name, text) => {
    const spec = specOf({ [`home/${name}`]: text });
    const path = join(spec.toolchain.HOME, name);
    const { shown } = settingsOf(spec).find((file) => file.path === path);
    expect(secretPaths(spec, [])).toContain(path);
    expect(shown).toContain('https://a.test');
    expect(shown).not.toContain('MADE-UP');
  });

  test.runIf(has('namespaces'))(
    'and packages stay out of sight if the user hides them',
    async () => {
      const files = {
        'home/.npmrc': 'registry=https://a.test',
        'home/.m2/settings.xml': '<!---->a.test',
      };
      const { start, boundary } = machine(files);
      const reading = ['grep a.test ~/.npmrc', 'grep a.test ~/.m2/settings.xml'];
      const readable = async (hide) => {
        const spec = { ...boundary, sandbox: { ...boundary.sandbox, hide } };
        const hidden = existing(secretPaths(spec, boundary.hidden));
        return (await start({ ...spec, hidden })).succeeding(reading);
      };
      expect(await readable([])).toEqual(reading);
      expect(await readable(['~/.npmrc', '~/.m2'])).toEqual([]);
    },
  );
});
