# ../programs.ts explains the keys.
programs: git
values: -C -c -o --git-dir --work-tree --output --depth --branch --source
folder: -C --work-tree
rules:
  - when: rev-parse
    with: --show-toplevel
    does: nothing
    prints: root
    examples: { rm $(git rev-parse --show-toplevel)/mine.txt: allow }
  - when: ls-files
    does: nothing
    prints: files_here
    examples: { git ls-files | xargs sed -i s/a/b/: allow }
  - when: diff, grep
    with: --name-only -l
    does: nothing
    prints: files_here
    examples: { git diff --name-only | xargs rm: delete }
  - when: status, log, diff, show, blame, annotate, grep, rev-parse, rev-list, ls-tree, cat-file,
      describe, shortlog, merge-base, name-rev, show-ref, show-branch, for-each-ref, diff-tree,
      diff-index, diff-files, range-diff, cherry, check-ignore, check-attr, count-objects, fsck,
      whatchanged, verify-commit, verify-tag, sparse-checkout list, version, help, var, stash list, stash show, worktree list, submodule status,
      remote get-url, config get, config list, lfs ls-files, lfs status
    does: nothing
    outputs: --output
    opaque: ^-O|^--(open-files|ext-diff|textconv)|^(diff|core|pager)\.\S+=
    examples: { git -C src status: allow, git diff --output ~/a: outside }

  - when: reset
    with: --hard --merge
    ask: discard
    here: true
    examples: { git reset --hard: discard }
  - when: restore
    with: --staged -S
    unless: --worktree -W
    here: true
    examples: { git restore --staged .: allow }
  - when:
      restore, checkout-index, read-tree, stash drop, stash clear, worktree remove, reflog expire,
      reflog delete, filter-branch, filter-repo, update-ref, prune, submodule deinit
    ask: discard
    here: true
    examples: { git restore .: discard, git stash drop: discard }
  - when: checkout, switch
    with: -f --force --discard-changes -B -p --patch --ours --theirs --pathspec-from-file --
    ask: discard
    here: true
    examples: { git checkout -- gone.js: discard, git switch -f main: discard }
  - when: checkout
    unless: -b
    names_file: true
    ask: discard
    here: true
    examples: { git checkout src: discard }
  - when: checkout
    unless: -b
    operands: '[ *?:[]|\D\.[a-z]+$'
    ask: discard
    here: true
    examples:
      {
        git checkout '*.js': discard,
        git checkout gone.js: discard,
        git checkout HEAD gone: discard,
      }
  - when: clean
    unless: -n --dry-run
    ask: discard
    here: true
    examples: { git clean -fd: discard }
  - when: branch, tag
    with: -d -D --delete -f --force -M
    ask: discard
    reason: This would delete or move a branch or a tag.
    examples: { git branch -D old: discard }
  - when: rm
    unless: --cached -n
    does: delete
    opaque: ""
    operands: "^[^*?:[]*$"
    examples: { git rm notes.txt: delete }
  - { when: rm, unless: --cached -n, ask: delete, here: true, examples: { git rm '*.js': delete } }
  - { when: mv, does: move, opaque: "", examples: { git mv notes.txt a.txt: allow } }

  - { when: push, ask: publish, hosts: remote, examples: { git push origin main: publish } }
  - { when: "send-email, lfs push", ask: publish, examples: { git send-email a.patch: publish } }
  - when: clone
    operands: " "
    hosts: remote
    does: copy
    opaque: ""
    examples: { git clone . /tmp/copy: allow, git clone . ~/copy: outside }
  - when:
      fetch, pull, clone, ls-remote, remote update, remote show, submodule update, submodule add,
      lfs pull, lfs fetch
    hosts: remote
    here: true
    examples: { git pull: network, "git clone git@example.com:a/b.git": network }

  - when: config
    with: --get --get-all --get-regexp --list -l
    does: nothing
    examples: { git config --list: allow }
  - when: config
    operands: '^\S*$'
    unless: --unset --unset-all --remove-section --edit -e
    does: nothing
    examples: { git config user.name: allow }
  - when: config, remote add, remote remove, remote rm, remote rename, remote set-url
    deny: protected
    reason: Git's configuration is read-only. Pass a setting for one command with "git -c NAME=VALUE".
    examples: { git config core.hooksPath hooks: protected }

  - when: branch, tag, remote, reflog
    operands: ^$
    does: nothing
    examples: { git branch -a: allow }
  - when: worktree add, init
    operands: .
    does: write
    opaque: ""
    examples: { git worktree add ../b: outside }
  - when: archive, format-patch
    unless: --exec --remote
    here: true
    outputs: -o --output --output-directory
    examples: { git archive -o ~/a.zip HEAD: outside }
  - { when: bisect run, runs: command, examples: { git bisect run npm test: allow } }
  - when: apply
    with: -R --reverse
    ask: discard
    here: true
    examples: { git apply -R: discard }
  - when:
      add, commit, checkout, switch, reset, stash, branch, tag, reflog, merge, rebase, cherry-pick,
      revert, apply, am, bisect, clean, rm, init, notes, bundle, hash-object,
      symbolic-ref, update-index, write-tree, merge-tree, merge-file, submodule init, worktree prune
    unless: --exec
    here: true
    examples: { git add -A: allow, git checkout main: allow, git -C ~/other commit: outside }
