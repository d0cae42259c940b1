# Interpreters, compilers, test runners and formatters. They run the project's code, which can do
# anything, so it is the sandbox that bounds them. ../programs.ts explains the keys.
programs: python pypy py
values: -m -c -W -X
module: -m
leading: true
rules:
  - with: -m
    runs: dependency
    examples: { python -m pytest: allow, python3 -m pip install a: network }
  - operands: '^\S*setup\.py .*\bupload\b'
    ask: publish
    examples: { python setup.py sdist upload: publish }
  - examples: { python3.12 -c 'print(1)': allow }
---
programs: venv virtualenv
values: -p --python --prompt
rules:
  - { does: mkdir, opaque: "", examples: { python -m venv .venv: allow, virtualenv ~/a: outside } }
---
programs: perl ruby
values: -e -E -I -r
attached: -i -M -m
script: -e -E
leading: true
rules:
  - { with: -i, does: write, opaque: "", examples: { perl -pi -e s/a/b/ ~/a: outside } }
  - examples: { perl -Mstrict -e 1: allow }
---
programs: cc c++ gcc g++ clang clang++ gfortran ld as rustc javac kotlinc ghc nvcc protoc dot pandoc
  cpp nasm rustdoc xsltproc
values: -o -d
single: true
rules:
  - outputs: -o -d
    examples:
      {
        arm-none-eabi-gcc-14 a.c: allow,
        cc -o /usr/bin/a a.c: system,
        javac -d ~/a A.java: outside,
      }
---
programs: cmake
values: -B --prefix
single: true
rules:
  - { outputs: -B --prefix, examples: { cmake --build build: allow, cmake -B ../build: outside } }
---
programs: black isort autopep8 yapf gofmt goimports gofumpt rustfmt clang-format shfmt prettier
  google-java-format
values: --config --style -style --ignore-path --config-path --settings-path
rules:
  - with: --check --diff -l --list-different --dry-run
    unless: -w --write
    examples: { black --check ~/a: allow }
  - operands: '(^| )(/|\.\./)'
    does: write
    opaque: ""
    examples: { prettier --write ~/a: outside }
  - examples: { black .: allow, gofmt -w $(cat list): allow }
---
programs: ruff eslint biome oxlint stylelint rubocop standardrb
values: -c --config
rules:
  - with: --fix --write -a -A
    operands: &elsewhere '(^| )(/|\.\./)'
    does: write
    opaque: ""
    examples: { eslint --fix ~/a: outside }
  - when: format
    unless: --check --diff
    operands: *elsewhere
    does: write
    opaque: ""
    examples: { ruff format ../a: outside }
  - examples: { ruff check ~/a: allow, eslint --fix .: allow }
---
programs: rake
rules:
  - { when: release, ask: publish, examples: { bundle exec rake release: publish } }
  - examples: { rake test: allow }
---
programs: <own>
rules:
  - when: publish, deploy, upload
    ask: publish
    examples: { npx own-cli publish: publish, npx own-cli build: allow }
---
programs: playwright
rules:
  - when: install-deps
    deny: global_install
    examples: { playwright install-deps: global_install }
  - { when: install, ask: network, examples: { npx playwright install: network } }
  - examples: { npx playwright test: allow }
---
programs:
  node nodejs tsx ts-node php lua luajit Rscript R julia java kotlin scala groovy clojure elixir
  erl escript runghc ocaml tclsh sqlite3 duckdb ipython jupyter irb
  pytest py.test tox nox nosetests coverage behave mypy pyright pylint pyreverse flake8 pyflakes
  pycodestyle pydocstyle ty bandit pre-commit cython pydoc django-admin flask uvicorn gunicorn alembic
  sphinx-build sphinx-apidoc sphinx-autogen sphinx-quickstart mkdocs doxygen hugo jekyll
  tsc vue-tsc jest vitest mocha ava tap c8 nyc karma cypress markdownlint nodemon
  vite webpack rollup esbuild parcel swc babel tsup turbo nx next nuxt astro ng tailwindcss sass postcss
  make gmake ninja just task
  ctest meson bazel bazelisk buck2 scons autoconf automake autoreconf pkg-config ar ranlib strip
  clang-tidy cppcheck gcov lcov gdb lldb bison flex m4 zig nim dune rebar3 ant jar javap xcodebuild
  golangci-lint staticcheck gotestsum rspec cucumber erb rails phpunit pest phpstan psalm php-cs-fixer phpcs
  ktlint swiftlint shellcheck bats yamllint hadolint actionlint codespell xmllint msgfmt xgettext
  pdflatex latexmk ctags
  autoheader aclocal libtoolize objcopy gcovr llvm-cov llvm-profdata perf hyperfine
  gopls dlv mockgen stringer wasm-pack jshell jdeps javadoc
values: &outputs --outDir --outdir --out-dir --outFile --outfile --output-dir --junitxml --junit-xml
rules:
  - outputs: *outputs
    examples: { node -e 1: allow, pytest -x: allow, tsc --outDir ../out: outside }
