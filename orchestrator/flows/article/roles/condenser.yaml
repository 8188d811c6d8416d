goal: Shorten research notes to at most 900 words. Keep every figure, and which source says what.
input: {text: str}
output: {summary: str}
max_output_tokens: 1600
typical_input_tokens: 4000
