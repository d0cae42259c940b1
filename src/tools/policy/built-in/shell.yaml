# The shell's own commands, and programs that start others. ../programs.ts explains the keys.
programs: cd pushd popd export readonly unset read mapfile readarray getopts
  set shift eval trap exit return break continue
rules:
  - { does: nothing, prints: nothing, examples: { cd src: allow, eval rm notes.txt: delete } }
---
programs: declare typeset local
rules:
  - with: -n
    ask: unclear
    reason: This makes one variable stand for another, so later words cannot be judged.
    examples: { declare -n a=b: unclear }
  - { does: nothing, prints: nothing, examples: { declare -A a: allow } }
---
programs: >-
  : true false test [ sleep printf let jobs disown ulimit umask times type help history
  dirs caller compgen unalias deactivate sync clear tput stty yes expr
rules:
  - { does: nothing, examples: { sleep 1: allow } }
---
# The process that they wait for or stop may write files as it ends.
programs: wait fg bg kill pkill killall
rules:
  - examples: { kill %1: allow }
---
programs: shopt alias hash
rules:
  - operands: dotglob|nocaseglob|expand_aliases|cdable_vars|lastpipe|/
    ask: unclear
    reason: This changes what later words mean, so they cannot be judged.
    examples: { shopt -s dotglob: unclear, hash -p /bin/rm ls: unclear }
  - { does: nothing, examples: { shopt -s nullglob: allow, hash -r: allow } }
---
programs: echo which
rules:
  - { does: nothing, prints: operands, examples: { $(which rm) notes.txt: delete } }
---
programs: pwd
rules:
  - { does: nothing, prints: directory, examples: { rm $(pwd)/mine.txt: allow } }
---
programs: dirname
rules:
  - { does: nothing, prints: dirname, examples: { rm -r $(dirname src/app.js): delete } }
---
programs: basename
rules:
  - { does: nothing, prints: basename, examples: { rm $(basename a/mine.txt): allow } }
---
programs: date seq nproc whoami uname arch id uuidgen
rules:
  - { operands: '/|\.\.', does: nothing, examples: { touch $(date +/%s): unclear } }
  - { does: nothing, prints: name, examples: { touch run-$(date +%s).log: allow } }
---
programs: mktemp
values: -p --suffix
rules:
  - { prints: temporary, examples: { 'd=$(mktemp -d); rm -r "$d"': allow } }
---
programs: sh bash dash zsh ksh ash
values: -o +o -O +O --rcfile --init-file
signs: -+
leading: true
rules:
  - { with: -n, unless: -c, does: nothing, examples: { bash -n build.sh: allow } }
  - does: nothing
    runs: shell
    examples: { bash build.sh: allow, bash -euo pipefail -c 'rm notes.txt': delete }
---
programs: source .
leading: true
rules:
  - runs: shell
    examples: { source .venv/bin/activate: allow, source <(cat notes.txt): unclear }
---
programs: command
leading: true
rules:
  - { with: -v -V, does: nothing, prints: operands, examples: { command -v sudo: allow } }
  - { does: nothing, runs: command, examples: { command -p rm -v notes.txt: delete } }
---
programs: exec builtin nohup setsid busybox shx unbuffer caffeinate
values: -a
leading: true
rules:
  - does: nothing
    runs: command
    examples: { nohup npm start: allow, exec rm notes.txt: delete }
---
programs: nice ionice stdbuf
values: -n -c -i -o -e --adjustment --class --classdata
leading: true
rules:
  - { does: nothing, runs: command, examples: { nice -n 5 rm notes.txt: delete } }
---
programs: time strace ltrace valgrind
values: -o --output -f --format -e -s -p
leading: true
rules:
  - { outputs: -o --output, runs: command, examples: { /usr/bin/time -o ~/took ls: outside } }
---
programs: xvfb-run ccache sccache dotenv
values: -s -n -e -f --server-args
leading: true
rules:
  - { runs: command, examples: { xvfb-run -a pytest: allow } }
---
programs: timeout gtimeout taskset
values: -s -k -w --signal --kill-after
leading: true
rules:
  - { does: nothing, runs: command, skip: 1, examples: { timeout -s KILL 5 git push: publish } }
---
programs: flock
values: -w --timeout
leading: true
rules:
  - { runs: command, skip: 1, examples: { flock .lock git push: publish } }
---
programs: watch
values: -n --interval
leading: true
rules:
  - { does: nothing, runs: script, examples: { watch -n 1 'rm notes.txt': delete } }
---
programs: env cross-env
values: -u --unset -C --chdir -S --split-string
folder: -C --chdir
leading: true
rules:
  - { does: nothing, runs: env, examples: { env: allow, env -C src A=1 rm app.js: delete } }
---
programs: xargs
values: -I -n -P -L -s -d -a -E --max-args --max-procs --max-chars --delimiter --arg-file
attached: -i -l -e
leading: true
rules:
  - does: nothing
    runs: xargs
    examples: { ls | xargs wc -l: allow, cat notes.txt | xargs rm: unclear }
---
programs: find
rules:
  - does: nothing
    runs: find
    opaque: ^-files0-from
    examples: { find . -name '*.pyc' -delete: allow, find src -name '*.js' -delete: delete }
