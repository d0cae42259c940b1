import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHECKOUT, commitAll, freshLab, git } from '../support/lab.js';
import { has, ORDINARY_USER } from '../support/needs.js';

/** npm needs this machine's own settings to reach its registry. The product gets none of them. */
const withRegistry = (program, args, cwd) => {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(PATH|HOME|NODE_EXTRA_CA_CERTS|\w+_proxy|npm_config_(registry|userconfig))$/i.test(name),
    ),
  );
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
};

function install(lab, source) {
  const prefix = join(lab.folder, 'prefix');
  withRegistry(
    'npm',
    ['install', '--global', '--prefix', prefix, '--no-audit', source],
    lab.folder,
  );
  lab.program = join(prefix, 'bin/agency');
  return prefix;
}

async function expectDemoToWork(lab, options) {
  const { code, stdout } = await lab.agency(['demo'], { ...options, env: { TMPDIR: lab.home } });
  expect(stdout).toMatch(
    /recorded conversation.*Done and verified: `npm test` passed.*\+ .*Math\.floor.*agency run/s,
  );
  expect(code).toBe(0);
}

describe.runIf(has('namespaces'))('installed outside the checkout', { timeout: 300_000 }, () => {
  test.runIf(has('a Node that an ordinary user can run'))(
    'from a tarball, the demo works for an ordinary user, and the install is small',
    async () => {
      const lab = freshLab();
      const tarball = withRegistry(
        'npm',
        ['pack', '--silent', '--pack-destination', lab.folder],
        CHECKOUT,
      ).trim();
      const prefix = install(lab, join(lab.folder, tarball));
      expect(
        Number.parseInt(execFileSync('du', ['-sm', prefix], { encoding: 'utf8' }), 10),
      ).toBeLessThan(75);

      const { uid, gid } = ORDINARY_USER;
      chmodSync(lab.folder, 0o755);
      if (uid) for (const folder of [lab.home, lab.state]) chownSync(folder, uid, gid);
      await expectDemoToWork(lab, ORDINARY_USER);
    },
  );

  test('from a git URL, the first run builds it and the demo works', async () => {
    const lab = freshLab();
    const repository = lab.project();
    const files = git(
      CHECKOUT,
      'ls-files',
      '-z',
      '--cached',
      '--others',
      '--exclude-standard',
    ).split('\0');
    for (const file of files.filter((name) => name && existsSync(join(CHECKOUT, name)))) {
      cpSync(join(CHECKOUT, file), join(repository, file));
    }
    install(lab, `git+file://${commitAll(repository)}`);

    expect(
      withRegistry('env', [`AGENCY_HOME=${lab.state}`, lab.program, '--version'], lab.folder),
    ).toMatch(/^\d+\.\d+\.\d+\n$/);
    await expectDemoToWork(lab);
  });
});
