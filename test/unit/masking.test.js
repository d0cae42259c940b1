import { execFileSync } from 'node:child_process';
import { createHash, generateKeyPairSync } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker, placeholderIn } from '../../src/workspace/masking/masker.ts';
import { projectSecrets } from '../../src/workspace/masking/project-secrets.ts';
import { scratchFolder } from '../support/scratch.js';

const madeUp = (seed, length = 36) =>
  createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);
const RANDOM = madeUp('a');
const CHOSEN = 'hunter2'.repeat(2);
const TOKEN = ['ghp', madeUp('b')].join('_');
const PEM = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});
const PEM_BODY = PEM.trim().split('\n').slice(1, -1);

const fresh = (known = []) => new Masker('salt', known);
const hidden = (text) => String(text).replace(/\[secret:[\da-f]{8}\]/g, '§');

test.each([
  ['found § here', TOKEN],
  ['line\\n§', TOKEN],
  ['id §', `AKIA${madeUp('c', 16).toUpperCase()}`],
  ['§', ['sk', 'ant', RANDOM].join('-')],
  ['postgres://app:§@db:5432/app', CHOSEN],
  ['curl -H "Authorization: Bearer §" host', RANDOM],
  ['> Authorization: Basic §', btoa(`me:${CHOSEN}`)],
  ['"authorization": "token §"', RANDOM],
  ['DB_PASSWORD=§\r\n', CHOSEN],
  ['.env:3:DB_PASSWORD=§', 'correcthorse'],
  ['+export STRIPE_KEY="§"', RANDOM],
  ['{"api_key": "§", "a": 1}', RANDOM],
  ['{\\"api_key\\":\\"§\\"}', RANDOM],
  ['-  password: §', CHOSEN],
  ["const clientSecret: string = '§';", RANDOM],
  ['aws_secret_access_key = §', `/${madeUp('d', 9)}/${madeUp('e', 29)}`],
  ['<password>§</password>', CHOSEN],
  ['GET /a?access_token=§&page=2', RANDOM],
  ['Server=db;Password=§;', CHOSEN],
  ['login(user, password=§)', RANDOM],
  ['mysql --password=§ app', CHOSEN],
  ['//registry.test/:_authToken=§', RANDOM],
  ['é PASSWORD=§ é', 'pàsswörd-9'],
  ['{"db": "Server=db;Password=§;"}', CHOSEN],
  ['{"auth": "§"}', btoa('deployer:open sesame')],
  ['client-key-data: §', btoa(PEM)],
  ['["--api-key", "§"]', RANDOM],
  ['tool --token § --verbose', RANDOM],
  ['ENV API_TOKEN §', RANDOM],
  ['API_KEY ?= §', RANDOM],
  ['- name: API_TOKEN\n  value: "§"', RANDOM],
  ['<add key="ApiKey" value="§" />', RANDOM],
  ['api_key: >-\r\n  §', RANDOM],
  ['const secret =\n  "§";', RANDOM],
  ['process.env.API_KEY || "§"', RANDOM],
  ["os.getenv('API_KEY', '§')", RANDOM],
  ['getToken(setPassword("§"))', RANDOM],
  ['char api_key[] = "§";', RANDOM],
  ["CREATE USER a WITH PASSWORD '§';", `${CHOSEN}!`],
  ["password: \x1b[32m'§'\x1b[39m", RANDOM],
  ['API_KEY\x1b[m\x1b[K=§', RANDOM],
  ['origin https://§@git.test/a (fetch)', RANDOM],
  ['curl -u admin:§ host', RANDOM],
  ['< Set-Cookie: session=§; Path=/', RANDOM],
])('the secret in %j is masked, and nothing else', (shape, secret) => {
  expect(hidden(fresh().mask(shape.replace('§', secret)))).toBe(shape);
});

test.each([
  'token = get_token()',
  'password: string',
  'password: Uint8Array',
  'secret = settings.oauth2_secret',
  'connect(password=password2, token=utf8Token)',
  ['KEY=$', '{KEY} API_KEY=$OTHER SECRET=$(cat x)'].join(''),
  'API_KEY=your-api-key',
  'SECRET_KEY=os.environ["SECRET_KEY"]',
  'API_KEY=settings.API_KEY',
  'arn:aws:secretsmanager:eu-west-1:1:secret:app-db-d4e5f6',
  'PWD=/home/me/app2',
  'MAX_TOKENS=100000',
  'postgres://postgres:postgres@localhost',
  `"integrity": "sha512-${madeUp('f', 80)}=="`,
  `commit ${createHash('sha1').digest('hex')}`,
  'key: "123e4567-e89b-12d3-a456-426614174000"',
  'class="sk-folding-cube-inner-part-2"',
  'fields = ["password", "password2_field"]',
  'checkPassword(sha256Hex2)',
  'secret: Option<Vec<u8>>,',
  'login({ password: "password123" })',
  '{ password: "#password-input" }',
  'BAD_PASSWORD = "ER_ACCESS_DENIED_1045"',
  '"registry-auth-token": "5.0.2-beta.1"',
  'src/password:12:const',
  'docker run -u 1000:1000',
])('%j stays readable', (text) => {
  expect(fresh().mask(text)).toBe(text);
});

test.each([
  ['a file', (lines) => lines.join('\r\n')],
  ['grep', (lines) => lines.map((line, at) => `key.pem:${at}:${line}`).join('\n')],
  ['a diff', (lines) => lines.map((line) => `+${line}`).join('\n')],
  ['JSON', (lines) => JSON.stringify({ private_key: lines.join('\n') })],
  ['source code', (lines) => lines.map((line) => `  "${line}\\n" +`).join('\n')],
  ['echo', (lines) => lines.join(' ')],
  ['head', (lines) => lines.slice(0, 2).join('\n')],
])('a private key is masked line by line, as %s shows it', (_, show) => {
  const lines = PEM.trim().split('\n');
  const masked = lines.map((line) => (PEM_BODY.includes(line) ? '§' : line));
  expect(hidden(fresh().mask(show(lines)))).toBe(show(masked));
});

test('a placeholder depends on the value and the salt alone', () => {
  const value = `${CHOSEN}é`;
  const placeholder = fresh([value]).mask(value);
  expect(placeholderIn(`echo ${placeholder}`)).toBe(placeholder);
  expect(String(fresh().maskFile('.env', Buffer.from(`PASS=${value}`)))).toBe(
    `PASS=${placeholder}`,
  );
  expect(new Masker('other', [value]).mask(value)).not.toBe(placeholder);
});

test('a value once found is masked when bare, unless it is an ordinary word', () => {
  const masker = fresh(['ollama', 'production', 'us-east-1', '/usr/lib/jvm/java-17']);
  masker.mask(`DB_PASSWORD=${CHOSEN}\nPOSTGRES_PASSWORD=postgres`);
  const ordinary = 'postgres ollama production us-east-1 /usr/lib/jvm/java-17';
  expect(hidden(masker.mask(`${CHOSEN} ${ordinary}`))).toBe(`§ ${ordinary}`);
});

test('more is masked in .env than in its example', () => {
  const content = Buffer.from(`\ufeffSALT="two words"\r\nOTHER=${RANDOM} # note\r\nPORT=3000\r\n`);
  expect(hidden(fresh().maskFile('app/.env.local', content))).toBe(
    '\ufeffSALT="§"\r\nOTHER=§ # note\r\nPORT=3000\r\n',
  );
  expect(fresh().maskFile('.env.example', content)).toEqual(content);
});

test.each([
  ['.env', 'JWT_SECRET=§\nAUTH_PROVIDER=keycloak\n', 'my-own-phrase'],
  ['.netrc', 'machine a.test login me password §\n', 'sesame'],
  ['.pgpass', 'db:5432:app:me:§\r\n', 'sesame'],
  ['config/master.key', '§\n', RANDOM],
  ['gradle.properties', 'signing.password=§\nsigning.key.id=first\n', 'sesame'],
  ['prod.tfvars', 'db_password = "§"\n', 'sesame'],
])('in %s the secret is known by its place', (path, shape, secret) => {
  expect(hidden(fresh().maskFile(path, Buffer.from(shape.replace('§', secret))))).toBe(shape);
});

const FRAGMENTS = [
  ...[TOKEN, RANDOM, CHOSEN, PEM, 'PASSWORD=', 'token: ', 'a://b:', '@c', 'Bearer ', 'é'],
  ...['\n', '\r\n', ' ', '"', ']', '[secret:', '[secret:0123abcd]', fresh().mask(TOKEN)],
];
const fragment = fc.constantFrom(...FRAGMENTS);

test('unmasking a masked file gives back its bytes, whatever they are', () => {
  const piece = fc.oneof(fragment, fragment, fc.uint8Array({ maxLength: 4 }));
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom('.env', 'a.js'), (pieces, path) => {
      const content = Buffer.concat(pieces.map((each) => Buffer.from(each)));
      const masked = fresh([CHOSEN]).maskFile(path, content);
      expect(masked.includes(CHOSEN)).toBe(false);
      expect(fresh([CHOSEN]).unmaskFile(path, content, masked)).toEqual(content);
    }),
    { numRuns: 1000 },
  );
});

test('masking keeps the lines, and a second time changes nothing', () => {
  fc.assert(
    fc.property(fc.array(fragment), (pieces) => {
      const [masker, text] = [fresh([CHOSEN]), pieces.join('')];
      const masked = masker.mask(text);
      expect(masked.split('\n')).toHaveLength(text.split('\n').length);
      expect(masker.mask(masked)).toBe(masked);
    }),
    { numRuns: 1000 },
  );
});

test('an edit keeps a secret in its file, and can neither move it out nor mangle it', () => {
  const masker = fresh();
  const original = Buffer.from(`PASSWORD=${CHOSEN}\n`);
  const shown = String(masker.maskFile('.env', original));
  const write = (path, before, text) => String(masker.unmaskFile(path, before, Buffer.from(text)));

  expect(write('.env', original, `A=1\nDB_${shown}`)).toBe(`A=1\nDB_${original}`);
  expect(() => write('copy', undefined, shown)).toThrow(/cannot move/);
  for (const part of [']', '[', /[[\]]/g, /\w\]/]) {
    expect(() => write('.env', original, shown.replace(part, ''))).toThrow(/exactly/);
  }
});

test("a project's secret files are read, but no link or pipe", () => {
  const outside = scratchFolder({ '.env': `TOKEN=${TOKEN}` });
  const root = scratchFolder({
    '.env': `DB_PASSWORD=${CHOSEN}`,
    '.env.example': `API_KEY=${RANDOM}`,
    'config/tls/key.pem': PEM,
  });
  symlinkSync(join(outside, '.env'), join(root, '.env.local'));
  symlinkSync(outside, join(root, 'linked'));
  execFileSync('mkfifo', [join(root, '.env.pipe')]);
  expect(projectSecrets(root)).toEqual([CHOSEN, ...PEM_BODY]);
});

test('a setting is masked even where it is the value of another', () => {
  expect(fresh([]).mask('token: DB_PASSWORD=letmein')).not.toContain('letmein');
});
