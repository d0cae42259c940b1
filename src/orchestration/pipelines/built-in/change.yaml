id: change
summary: A planner divides the work, coders do it, the server runs the tests, and a reviewer judges it.
intent: large_change
steps:
  plan:
    agent: planner
    inputs: [project, checks, goal, previous]
    max_rounds: 3
    next: { done: code }
  code:
    agent: coder
    plan: { split_above: 4 }
    inputs: [project, checks, goal]
    next: { done: test, replan: plan }
  test:
    check: tests
    next: { passed: review, failed: diagnose }
  diagnose:
    agent: tester
    inputs: [files, test]
    max_rounds: 3
    next: { code: revise, fixture: repair }
  repair:
    agent: fixer
    inputs: [project, checks, goal, files, test, diagnose]
    next: { done: test }
  revise:
    agent: coder
    inputs: [project, checks, goal, code, test, previous]
    next: { done: test }
  review:
    agent: reviewer
    inputs: [goal, diff, test]
    max_rounds: 3
    next: { approve: succeed, request_changes: revise, exhausted: judge }
  judge:
    ask: Accept the work, although the reviewer has not approved it?
    inputs: [review, revise, test]
    next: { approved: succeed }
