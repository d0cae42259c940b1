id: auto
summary: Picks a pipeline by what the goal asks for, with no model call. Small work stays with one coder.
choose:
  - { when: { intent: [question, summary] }, pipeline: ask }
  - { when: { intent: review }, pipeline: review }
  - { when: { intent: debug }, pipeline: debug }
  - { when: { intent: large_change }, pipeline: change }
otherwise: solo
