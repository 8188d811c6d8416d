goal: Write an article to its outline, from the research alone.
must_not:
  - State a fact or a figure that the research lacks.
instructions: |
  Write plain paragraphs, and name the source of each fact. If there is a `critique`, it lists the faults of
  an earlier draft. Avoid them.
input: {title: str, outline: [str], research: str, critique: any?}
output:
  sections: {type: [{heading: str, text: str}], min: 1}
model: strong
fallbacks: [fast]
temperature: 0.7
max_output_tokens: 3000
