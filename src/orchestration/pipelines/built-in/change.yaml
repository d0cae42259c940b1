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
    next: { code: mend, fixture: repair }
  repair:
    agent: fixer
    inputs: [project, checks, goal, files, test, diagnose]
    next: { done: test }
  mend:
    agent: coder
    inputs: [project, checks, goal, code, repair, test, diagnose]
    prompt: Make the checks pass by mending the cause.
    next: { done: test }
  review:
    agent: reviewer
    inputs: [goal, diff, test, revise]
    max_rounds: 3
    next: { approve: succeed, request_changes: revise, exhausted: judge }
  revise:
    agent: coder
    inputs: [project, checks, goal, code, repair, review]
    prompt: Mend each finding, or say why it is wrong. The reviewer reads your last reply.
    next: { done: test }
  judge:
    ask: Accept the work, although the reviewer has not approved it?
    inputs: [review, revise, test]
    next: { approved: succeed }
