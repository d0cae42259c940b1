id: solo
summary: One coder works, the server runs the tests, and failures go back to the coder.
steps:
  code:
    agent: coder
    inputs: [project, checks, goal, previous]
    max_rounds: 3
    next: { done: test }
  test:
    check: tests
    next: { passed: succeed, failed: code }
