goal: Proofread a diary entry. List its spelling mistakes, and whatever it says that the events do not.
instructions: Leave `faults` empty if you find none. Style is the writer's business.
input: {events: [str], text: str}
output:
  faults: {type: [{type: str, max: 200}], max: 5}
model: fast
temperature: 0.1
retries: 2
max_output_tokens: 400
typical_input_tokens: 900
