id: ask
summary: Answers a question, and changes nothing.
role: reader
steps:
  answer:
    agent: answerer
    next: { done: succeed }
