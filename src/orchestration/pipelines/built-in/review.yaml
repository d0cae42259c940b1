id: review
summary: Reviews a piped diff, or else your branch with its uncommitted work, or else your last commit.
intent: review
steps:
  piped:
    when: { attached: true }
    next: { yes: test, no: which }
  which:
    when: { mentions: [last commit, latest commit] }
    next: { yes: commit, no: changes }
  commit:
    run: git show --no-ext-diff --relative
    next: { passed: test }
  changes:
    run: |
      # Find the change to review
      if git rev-parse HEAD >/dev/null 2>&1; then
        base=$({ git merge-base HEAD origin/HEAD || git merge-base HEAD main || git merge-base HEAD master || git rev-parse HEAD; } 2>/dev/null)
        new=$(git ls-files --others --exclude-standard -- . ':!.agency')
        if git diff --quiet --relative "$base" && [ -z "$new" ]; then
          git show --no-ext-diff --relative
        else
          git log -1 --format='All changes since %h (%s), committed or not:' "$base"
          git log -20 --format='- %s' "$base"..HEAD
          echo "$new" | sed -n '1,100s/^./New, and not shown: &/p'
          git diff --no-ext-diff --relative "$base"
        fi
      else
        echo 'There are no commits, so there is no diff. Review the files.'
      fi
    next: { passed: test }
  test:
    check: tests
    next: { passed: review, failed: review }
  review:
    agent: reviewer
    inputs: [project, commit, changes, test, goal]
    prompt: If the user names files or a subject, review those, even where the diff is of something else.
    next: { approve: succeed, request_changes: succeed }
