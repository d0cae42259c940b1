id: debug
summary: The server reproduces a failure, a coder mends its cause, and the tests run again.
intent: debug
steps:
  reproduce:
    check: tests
    next: { passed: code, failed: code }
  code:
    agent: coder
    inputs: [project, checks, reproduce, goal]
    prompt: Find the cause before you change anything, and name it in your last reply. If no check shows the fault, add a test that does.
    next: { done: test }
  test:
    check: tests
    next: { passed: succeed, failed: diagnose }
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
    inputs: [repair, test, diagnose]
    next: { done: test }
