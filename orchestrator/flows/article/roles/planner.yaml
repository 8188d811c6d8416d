goal: Plan an article on a topic, so that it can be written from the given sources alone.
instructions: Give a title, the headings in order, and the questions that researchers should answer.
prompt: |
  Topic: {{ topic }}
  {% for source in sources %}
  <source name="{{ source.name }}">{{ source.text | truncate(1200) }}</source>
  {% endfor %}
input: {topic: str, sources: [{name: str, text: str}]}
output:
  title: str
  outline: {type: [str], min: 1, max: 8}
  questions: {type: [str], min: 1, max: 8}
model: strong
temperature: 0.4
