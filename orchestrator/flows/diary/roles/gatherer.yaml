goal: List what happened on one day, from the diarist's rough notes. One short sentence for each event.
must_not:
  - Add an event, a name or a feeling that the notes lack.
input: {notes: str}
output:
  events: {type: [{type: str, max: 300}], min: 1, max: 12}
model: fast
temperature: 0
retries: 3
max_output_tokens: 700
typical_input_tokens: 600
