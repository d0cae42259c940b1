import type { Environment } from '../protocol/environment.ts';

const NAMES = [
  'PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ CI',
  'VIRTUAL_ENV PYTHON[A-Z]+ NODE_(PATH|OPTIONS|ENV) CLASSPATH',
  'GO(ROOT|PATH|BIN|FLAGS|MODCACHE|TOOLCHAIN|WORK|OS|ARCH|EXPERIMENT) RUSTFLAGS RUST_BACKTRACE',
  'CC CXX (C|CXX|CPP|LD)FLAGS CPATH (LD_|DYLD_)?LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH',
  'SDKROOT DEVELOPER_DIR RUBY(LIB|OPT) GEM_PATH BUNDLE_(PATH|GEMFILE) PERL5LIB MAVEN_OPTS',
  '(JAVA|MAVEN|M2|GRADLE|GRADLE_USER|ANDROID|CARGO|RUSTUP|GEM|VOLTA|PNPM|COREPACK)_HOME',
  'RUSTUP_TOOLCHAIN DOTNET_ROOT BUN_INSTALL XDG_(CONFIG|DATA)_HOME',
  '(LC|CONDA|PYENV|RBENV|NVM|FNM|ASDF|MISE|SDKMAN|NIX|CGO)_\\w+',
  // Mirrors, and the certificates that they need
  'npm_config_(registry|cafile) NPM_CONFIG_(REGISTRY|CAFILE) (YARN|COREPACK_NPM)_REGISTRY',
  '(PIP|UV)_((EXTRA_)?INDEX_URL|FIND_LINKS) PIP_(TRUSTED_HOST|CERT) UV_((DEFAULT_)?INDEX|NATIVE_TLS)',
  'GO((NO)?(PROXY|SUMDB)|PRIVATE|INSECURE) CARGO_HTTP_CAINFO GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS SSL_CERT_(FILE|DIR) (REQUESTS|CURL)_CA_BUNDLE',
].flatMap((line) => line.split(' '));

const TOOLCHAIN = new RegExp(`^(${NAMES.join('|')})$`);
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL/;
const SECRET_VALUE = /(key|token|secret|password)\w*=|\0/i;

/** Takes the `user:password@` out of each address. */
export function withoutLogins(text: string): string {
  return text.replace(/:\/\/[^/\s]*@/g, '://');
}

/**
 * The variables that choose a submitter's tools. They are stored with the task and given to its
 * commands, so this is a list of what is safe, not of what is secret.
 */
export function toolchainOf(env: Environment) {
  const toolchain: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || !TOOLCHAIN.test(name)) continue;
    if (SECRET_NAME.test(name) || SECRET_VALUE.test(value)) continue;
    // To drop a private mirror altogether would send its packages' names to the public registry.
    toolchain[name] = withoutLogins(value);
  }
  return toolchain;
}
