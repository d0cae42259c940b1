import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from './lab.js';
import { scratchFolder } from './scratch.js';

/** No name server knows it: the tests' own listener answers for it, as the user's proxy. */
export const REGISTRY = 'registry.test';
const MIRROR = `http://${REGISTRY}`;

function tarball(files) {
  return execFileSync('tar', ['-cz', ...Object.keys(files)], { cwd: scratchFolder(files) });
}

function zip(files) {
  const program = `import io, json, sys, zipfile
bytes = io.BytesIO()
with zipfile.ZipFile(bytes, 'w') as archive:
    for name, text in json.load(sys.stdin).items(): archive.writestr(name, text)
sys.stdout.buffer.write(bytes.getvalue())`;
  return execFileSync('python3', ['-c', program], { input: JSON.stringify(files) });
}

const npm = {
  published(name, url = MIRROR) {
    const manifest = { name, version: '1.0.0' };
    const archive = tarball({
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': 'module.exports = 42;',
    });
    const shasum = createHash('sha1').update(archive).digest('hex');
    const version = { ...manifest, dist: { tarball: `${url}/${name}.tgz`, shasum } };
    return {
      [name]: JSON.stringify({
        name,
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': version },
      }),
      [`${name}.tgz`]: archive,
    };
  },
  settings: { '.npmrc': `registry=${MIRROR}/\n//${REGISTRY}/:_authToken=MADE-UP\n` },
  project: (name) => ({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'a.test.js': `require('assert').equal(require('${name}'), 42);`,
  }),
  install: (name) => `npm install ${name}`,
  passed: /pass 1/,
};

const pnpm = {
  ...npm,
  project: (name) => ({ ...npm.project(name), 'pnpm-lock.yaml': "lockfileVersion: '9.0'\n" }),
  install: (name) => `pnpm add ${name}`,
  store: '.local/share/pnpm',
};
const yarn = { ...npm, install: (name) => `yarn add ${name}` };

const pytest = {
  published(name) {
    const [wheel, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`];
    return {
      [`simple/${name}/`]: `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`,
      [wheel]: zip({
        [`${name}.py`]: 'value = 42',
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/RECORD`]: '',
      }),
    };
  },
  settings: {
    '.config/pip/pip.conf': `[global]\nindex-url = http://me:MADE-UP@${REGISTRY}/simple\ntrusted-host = ${REGISTRY}\n`,
  },
  project: (name) => ({
    '.gitignore': '.venv',
    '.agency/config.yaml': 'test_command: .venv/bin/python -m pytest -q',
    'test_a.py': `import ${name}\ndef test_value(): assert ${name}.value == 42\n`,
  }),
  install: (name) =>
    `python3 -m venv --system-site-packages .venv && .venv/bin/pip install ${name}`,
  passed: /1 passed/,
};

const uv = {
  ...pytest,
  settings: { '.config/uv/uv.toml': `index-url = "http://me:MADE-UP@${REGISTRY}/simple"\n` },
  project: (name) => ({
    ...pytest.project(name),
    '.agency/config.yaml': `test_command: uv run python -c 'import ${name}; print("value", ${name}.value)'`,
  }),
  install: (name) => `uv venv && uv pip install ${name}`,
  passed: /value 42/,
};

const go = {
  published(name) {
    const module = `example.test/${name}`;
    return {
      [`${module}/@v/v1.0.0.info`]: '{"Version": "v1.0.0"}',
      [`${module}/@v/v1.0.0.mod`]: `module ${module}\n`,
      [`${module}/@v/v1.0.0.zip`]: zip({
        [`${module}@v1.0.0/go.mod`]: `module ${module}\n`,
        [`${module}@v1.0.0/a.go`]: `package ${name}\nconst Value = 42\n`,
      }),
    };
  },
  settings: { '.config/go/env': `GOPROXY=${MIRROR}\nGOSUMDB=off\nA_TOKEN=MADE-UP\n` },
  project: (name) => ({
    'go.mod': 'module app\ngo 1.18\n',
    'a_test.go': `package app\nimport ("testing"; "example.test/${name}")\nfunc TestValue(t *testing.T) { if ${name}.Value != 42 { t.Fail() } }\n`,
  }),
  install: (name) => `go get example.test/${name}@v1.0.0`,
  passed: /ok\s+app/,
  store: 'go',
};

const cargo = {
  published(name) {
    const crate = tarball({
      [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\n`,
      [`${name}-1.0.0/src/lib.rs`]: 'pub const VALUE: u8 = 42;',
    });
    const cksum = createHash('sha256').update(crate).digest('hex');
    return {
      'config.json': JSON.stringify({ dl: `${MIRROR}/{crate}.crate` }),
      [`${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: JSON.stringify({
        name,
        vers: '1.0.0',
        deps: [],
        features: {},
        cksum,
      }),
      [`${name}.crate`]: crate,
    };
  },
  settings: {
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+${MIRROR}/"\n[registry]\ntoken = "MADE-UP"\n`,
  },
  project: (name) => ({
    '.gitignore': 'target',
    'Cargo.toml': '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
    'src/lib.rs': `#[test] fn value() { assert_eq!(${name}::VALUE, 42) }`,
  }),
  install: (name) => `cargo add ${name} && cargo fetch`,
  passed: /1 passed/,
  store: '.cargo',
};

const coordinates = (group, artifact, version) =>
  `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
const pom = (name, more = '') =>
  `<project><modelVersion>4.0.0</modelVersion>${coordinates('example', name, '1')}${more}</project>`;
const PLUGINS = Object.entries({ resources: '3.3.1', compiler: '3.13.0', surefire: '3.2.5' })
  .map(([name, version]) =>
    coordinates('org.apache.maven.plugins', `maven-${name}-plugin`, version),
  )
  .map((plugin) => `<plugin>${plugin}</plugin>`);

function javaProject(needed, check) {
  const dependencies = [coordinates('junit', 'junit', '4.13.2'), ...needed];
  return {
    '.gitignore': 'target',
    'pom.xml': pom(
      'app',
      `<dependencies>${dependencies.map((one) => `<dependency>${one}</dependency>`).join('')}</dependencies>
       <build><plugins>${PLUGINS.join('')}</plugins></build>`,
    ),
    'src/test/java/ValueTest.java': `public class ValueTest { @org.junit.Test public void value() throws Exception { ${check} } }`,
  };
}

/** Maven itself is mostly plug-ins. This machine's own Maven fetches them, once. */
function mavenPlugins() {
  const kept = join(CHECKOUT, 'node_modules/.cache/maven-plugins');
  if (existsSync(kept)) return kept;
  const cwd = scratchFolder(javaProject([], ''));
  const { PATH, HOME, JAVA_HOME, MAVEN_OPTS } = process.env;
  const options = { cwd, env: { PATH, HOME, JAVA_HOME, MAVEN_OPTS }, stdio: 'pipe' };
  execFileSync('mvn', ['--batch-mode', `-Dmaven.repo.local=${kept}.part`, 'test'], options);
  renameSync(`${kept}.part`, kept);
  return kept;
}

const maven = {
  published: (name) => ({
    [`example/${name}/1/${name}-1.pom`]: pom(name),
    [`example/${name}/1/${name}-1.jar`]: zip({ [name]: '*' }),
  }),
  alsoPublished(path) {
    const file = join(mavenPlugins(), path);
    return existsSync(file) ? readFileSync(file) : undefined;
  },
  prepare: mavenPlugins,
  // It fetches as it goes, so the first run is kept from the host, and the second asks for it.
  attempts: 2,
  outside: ({ home }, { port }) => ({
    MAVEN_OPTS: `-Duser.home=${home} -Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=${port} -Daether.connector.http.useSystemProperties=true`,
  }),
  settings: {
    '.m2/settings.xml': `<settings>
      <servers><server><id>releases</id><password>MADE-UP</password></server></servers>
      <mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>${MIRROR}</url></mirror></mirrors>
    </settings>`,
  },
  project: (name) =>
    javaProject(
      [coordinates('example', name, '1')],
      `org.junit.Assert.assertEquals(42, getClass().getResourceAsStream("/${name}").read());`,
    ),
  install: () => 'mvn --batch-mode test',
  passed: /PASSED\. maven: 1 run/,
  store: '.m2',
};

/**
 * For each toolchain: what a registry serves of a package whose value is 42, the user's settings
 * that name that registry beside a login, a project that tests the packages, and how to install one.
 */
export const EXAMPLES = { npm, pnpm, yarn, pytest, uv, go, cargo, maven };
