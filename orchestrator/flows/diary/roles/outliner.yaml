goal: Outline a diary entry in a few points, from the day's events. Start with the one that mattered most.
input: {events: [str]}
output:
  points: {type: [{type: str, max: 200}], min: 1, max: 6}
model: fast
temperature: 0.4
retries: 2
max_output_tokens: 400
typical_input_tokens: 500
