id: ask
summary: Answers a question, and changes nothing.
intent: question
role: reader
start: answer
steps:
  answer:
    agent: answerer
    next: { done: succeed }
