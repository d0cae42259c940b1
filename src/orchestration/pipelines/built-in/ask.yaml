id: ask
summary: Answers a question, and changes nothing.
role: reader
steps:
  answer:
    agent: answerer
    inputs: [project, hits, goal, previous]
    next: { done: succeed }
