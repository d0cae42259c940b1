id: review
summary: Reviews a piped diff, or else your uncommitted work, your branch, or your last commit.
intent: review
steps:
  piped:
    when: { attached: true }
    next: { yes: test, no: changes }
  changes:
    run: |
      base=HEAD
      if [ -z "$(git status --porcelain .)" ]; then
        base=$(git merge-base HEAD origin/HEAD || git merge-base HEAD main || git merge-base HEAD master) 2>/dev/null
        [ -n "$base" ] && [ "$base" != "$(git rev-parse HEAD)" ] || base=HEAD~
      fi
      git diff --no-ext-diff --relative "$base" && git status --short . | sed -n 's/^?? /Also new, and not shown: /p'
    next: { passed: test, failed: test }
  test:
    check: tests
    next: { passed: review, failed: review }
  review:
    agent: reviewer
    inputs: [project, changes, test, goal]
    next: { done: succeed }
