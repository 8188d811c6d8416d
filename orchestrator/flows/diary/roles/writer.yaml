goal: Write a diary entry in the first person, to the given points.
must_not:
  - Invent events.
  - Use any of the banned words.
instructions: If there is a `critique`, it lists the faults of an earlier draft. Avoid them.
input: {points: [str], events: [str], banned_words: [str], critique: any?}
output:
  title: {type: str, max: 80}
  tags: {type: [{type: str, max: 30}], max: 5}
  text: {type: str, max: 1900}
model: strong
fallbacks: [fast]
temperature: 0.8
retries: 1
max_output_tokens: 900
typical_input_tokens: 700
