# Package managers, and build tools that can fetch or publish. ../programs.ts explains the keys.
programs: npm
values: --prefix -C -w --workspace --registry --loglevel --cache --location -c --call -p --package
  --pack-destination
folder: --prefix -C
rules:
  - when: run, run-script, test, t, tst, start, stop, restart
    examples: { npm test -- -g a: allow }
  - { when: "exec, x", runs: package, examples: { npm exec -- rimraf src: delete } }
  - when:
      ls, list, ll, explain, why, root, prefix, bin, help, query, config get, config list, pkg get,
      cache verify
    does: nothing
    examples: { npm ls -g: allow }
  - when: publish, unpublish, deprecate, dist-tag, owner, access
    ask: publish
    hosts: npm
    examples: { npm publish: publish }
  - { with: -g --global, deny: global_install, examples: { npm i -g a: global_install } }
  - with: --location
    deny: global_install
    examples: { npm i --location global a: global_install }
  - { when: "link, ln", deny: global_install, examples: { npm link: global_install } }
  - when: install, i, in, add, ci, clean-install, install-test, update, up, upgrade, dedupe, create
    hosts: npm
    here: true
    examples: { npm ci: network }
  - when: view, info, show, search, outdated, audit, ping
    hosts: npm
    examples: { npm audit: network }
  - { when: init, operands: ., hosts: npm, here: true, examples: { npm init vite: network } }
  - when: init, pack, pkg, version, uninstall, remove, rm, prune, rebuild
    here: true
    outputs: --pack-destination
    examples: { npm init -y: allow, npm pack --pack-destination ~: outside }
  - { with: -v, operands: ^$, does: nothing, examples: { npm -v: allow } }
---
programs: pnpm yarn bun
values: -C --dir --cwd -F --filter --registry
folder: -C --dir --cwd
rules:
  - { when: exec, runs: command, examples: { pnpm exec vitest run: allow } }
  - { when: "dlx, x", hosts: npm, runs: package, examples: { pnpm dlx a: network } }
  - { when: "run, test", examples: { yarn run build: allow } }
  - { when: "ls, list, why, bin, root", does: nothing, examples: { pnpm ls -g: allow } }
  - when: global, link, self-update
    deny: global_install
    examples: { yarn global add a: global_install }
  - { with: -g --global, deny: global_install, examples: { pnpm add -g a: global_install } }
  - when: publish, npm publish, unpublish
    ask: publish
    hosts: npm
    examples: { yarn publish: publish }
  - when: install, i, add, update, up, upgrade, create, fetch, audit, outdated, info, view, dedupe
    hosts: npm
    here: true
    examples: { pnpm install: network }
  - { operands: '^workspace \S+ add ', hosts: npm, examples: { yarn workspace a add b: network } }
  - { operands: ^$, unless: -v -e --eval, hosts: npm, here: true, examples: { yarn: network } }
  # Any other word names one of the project's scripts or dependencies.
  - { operands: '^(rimraf|gh-pages)\b', runs: dependency, examples: { yarn rimraf src: delete } }
  - operands: " (publish|deploy)( |$)"
    ask: publish
    examples: { pnpm changeset publish: publish, yarn workspace a publish: publish }
  - examples: { pnpm --filter web build: allow }
---
programs: npx pnpx bunx
values: -p --package -c --call
leading: true
rules:
  - { with: -y --yes -p --package, hosts: npm, runs: package, examples: { npx -y tsc: network } }
  - { runs: package, examples: { npx tsc: allow, npx create-app: network } }
---
programs: gh-pages semantic-release
rules:
  - { ask: publish, examples: { npx gh-pages -d dist: publish } }
---
programs: pip
values: -r -c -e -t --target --prefix --root -d --dest -w -i --index-url --extra-index-url -f
rules:
  - when: install, uninstall
    with: --user --break-system-packages
    deny: global_install
    examples: { pip install --user a: global_install }
  - when: install, wheel
    with: --no-index
    outputs: &to -t --target --prefix --root -d --dest -w
    examples: { pip install --no-index .: allow }
  - when: install, download, wheel, index
    hosts: pypi
    outputs: *to
    examples: { pip3 install a: network }
  - when: uninstall
    ask: delete
    reason: This would remove installed packages.
    examples: { pip uninstall a: delete }
  - when: list, show, freeze, check, inspect, debug, help, config list, cache dir
    does: nothing
    examples: { pip freeze: allow }
---
programs: uv poetry pdm pipenv hatch rye
values: --with --python -p --directory -C --project --extra --group --package --env-file
folder: --directory -C
rules:
  - when: run
    with: --with
    hosts: pypi
    runs: dependency
    examples: { uv run --with a b: network }
  - { when: run, operands: '^\S+\.py( |$)', examples: { uv run main.py: allow } }
  - { when: run, with: -m, runs: dependency, examples: { uv run -m app: allow } }
  - when: run
    runs: command
    examples: { uv run pytest -x: allow, poetry run rm -r src: delete }
  - when: tool install, tool upgrade, python install, self
    deny: global_install
    examples: { uv tool install a: global_install }
  - when: pip install
    with: --system --break-system-packages
    deny: global_install
    examples: { uv pip install --system a: global_install }
  - { when: publish, ask: publish, hosts: pypi, examples: { poetry publish: publish } }
  - when: install, sync, add, remove, lock, update, pip install, pip sync, pip compile, tool run
    hosts: pypi
    here: true
    examples: { uv sync: network }
  - when: build, venv, init, check, show, tree, list, export, env, version, test, fmt, pip list,
      pip show, pip freeze, python list
    examples: { uv venv: allow }
---
programs: uvx
leading: true
values: --from --with --python
rules:
  - { hosts: pypi, runs: dependency, examples: { uvx ruff check: network } }
---
programs: pipx
rules:
  - { when: run, hosts: pypi, runs: dependency, examples: { pipx run black .: network } }
  - { when: list, does: nothing, examples: { pipx list: allow } }
  - { deny: global_install, examples: { pipx install a: global_install } }
---
programs: twine flit
rules:
  - when: upload, publish
    ask: publish
    hosts: upload.pypi.org
    examples: { twine upload a: publish }
  - { when: "check, build", examples: { twine check a: allow } }
---
programs: conda mamba micromamba
values: -n --name -p --prefix -c --channel -f
rules:
  - { when: run, runs: command, examples: { conda run -n a pytest: allow } }
  - { when: "list, info, env list, activate, deactivate", examples: { conda activate a: allow } }
  - when: &changes install, create, update, env create, env update
    with: -p --prefix
    hosts: conda
    outputs: -p --prefix
    examples: { conda create -p env a: network }
  - when: *changes
    with: -n --name
    deny: global_install
    examples: { conda install -n base a: global_install }
  - { when: *changes, hosts: conda, examples: { conda install a: network } }
---
programs: cargo
signs: -+
values: --manifest-path --target-dir --config --color -Z -p --name --vcs --edition
rules:
  - when: install, uninstall, binstall
    deny: global_install
    examples: { cargo install a: global_install }
  - when: publish, yank, owner
    ask: publish
    hosts: cargo
    examples: { cargo publish: publish }
  - { when: new, does: write, opaque: "", examples: { cargo new ../a: outside } }
  - when: fetch, add, update, search, vendor, audit, generate-lockfile
    hosts: cargo
    examples: { cargo fetch: network }
  - when: build, b, check, c, test, t, run, r, bench, clippy, fmt, doc, fix, tree, metadata, clean,
      init, remove, package, nextest, expand, miri, rustc, version, llvm-cov, insta, xtask,
      d, rustdoc, help, locate-project, pkgid, tarpaulin, machete, deny, udeps, hack
    outputs: --target-dir
    examples: { cargo +nightly test: allow }
---
programs: go
values: -C -o
single: true
folder: -C
rules:
  - { when: install, deny: global_install, examples: { go install a@latest: global_install } }
  - when: get, mod download, mod tidy, mod vendor
    hosts: go
    examples: { go mod download: network }
  - { when: run, operands: '^\S+@', hosts: go, examples: { go run a@latest: network } }
  - { when: env, unless: -w -u, does: nothing, examples: { go env: allow, go env -w A=1: unknown } }
  - when: build, test, run, vet, fmt, generate, list, mod, work, doc, tool, version, clean, fix, help
    outputs: -o
    examples: { go test ./...: allow, go build -o /usr/bin/a: system }
---
programs: mvn mvnw
vendored: true
rules:
  - operands: '(^| )(deploy(:\S+)?|release:\w+)( |$)'
    ask: publish
    hosts: maven
    examples: { mvn clean deploy: publish }
  - operands: "dependency:(get|resolve|go-offline)"
    hosts: maven
    examples: { "mvn dependency:resolve": network }
  - examples: { mvn -q test: allow }
---
programs: gradle gradlew
vendored: true
rules:
  - operands: "(^|[ :])(publish(?!ToMavenLocal)|upload[A-Z]|[a-z]+Upload)"
    ask: publish
    hosts: gradle
    examples: { ./gradlew publish: publish }
  - with: --refresh-dependencies
    hosts: gradle
    examples: { gradle --refresh-dependencies: network }
  - examples: { gradle test: allow }
---
programs: gem
rules:
  - when: install, i, update, uninstall
    deny: global_install
    examples: { gem install a: global_install }
  - { when: "push, yank", ask: publish, hosts: gem, examples: { gem push a.gem: publish } }
  - { operands: '^((list|build|env|environment|which|contents)\b|$)', examples: { gem -v: allow } }
---
programs: bundle bundler
rules:
  - { when: exec, runs: dependency, examples: { bundle exec brakeman: allow } }
  - { with: -v, operands: ^$, examples: { bundle -v: allow } }
  - operands: '^((install|update|add|outdated|lock)\b|$)'
    hosts: gem
    examples: { bundle: network }
  - { when: "check, list, show, info", examples: { bundle check: allow } }
---
programs: composer
rules:
  - when: global, self-update
    deny: global_install
    examples: { composer global require a: global_install }
  - when: install, i, update, require, remove, create-project, outdated, audit
    hosts: composer
    examples: { composer install: network }
  - examples: { composer test: allow }
---
programs: dotnet
rules:
  - when: tool install, tool update
    with: -g --global
    deny: global_install
    examples: { dotnet tool install -g a: global_install }
  - when: workload install
    deny: global_install
    examples: { dotnet workload install a: global_install }
  - when: nuget push, nuget delete
    ask: publish
    hosts: nuget
    examples: { dotnet nuget push a: publish }
  - when: restore, add, tool install, tool restore
    hosts: nuget
    examples: { dotnet restore: network }
  - examples: { dotnet test: allow }
---
programs: mix dart flutter swift deno cabal stack sbt lein
rules:
  - operands: '^(upload|deploy)\b|^(hex\.|pub |\+|clean )?publish(Signed)?\b'
    ask: publish
    examples: { dart pub publish: publish }
  - operands: '^(pub global|archive\.install|upgrade)\b'
    deny: global_install
    examples: { dart pub global activate a: global_install }
  - when: install
    with: -g --global
    deny: global_install
    examples: { deno install -g a: global_install }
  - when:
      deps.get, deps.update, pub get, pub add, pub upgrade, package resolve, package update, install,
      add, update, deps
    ask: network
    examples: { mix deps.get: network }
  - examples: { mix test: allow, swift build: allow }
