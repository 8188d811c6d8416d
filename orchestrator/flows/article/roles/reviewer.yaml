goal: Try to refute an article. List each statement that the research does not support, and each gap in logic.
must_not:
  - List matters of taste.
instructions: Think in `internal_notes`, which the writer never sees. Leave `faults` empty if you find none.
input: {sections: [{heading: str, text: str}], research: str}
output:
  internal_notes: str
  faults: {type: [str], max: 8}
model: strong
typical_input_tokens: 4000
