id: solo
summary: One coder works, the server runs the tests, and failures go back to the coder.
intent: change
role: executor
start: code
steps:
  code:
    agent: coder
    max_rounds: 3
    next: { done: test }
  test:
    check: tests
    max_rounds: 3
    next:
      passed: succeed
      failed: code
      absent: succeed
      unrunnable: review
      old_failures: review
      weakened: review
