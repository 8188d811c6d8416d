goal: Read the trends in a project's activity and community for someone who is deciding whether to adopt it.
must_not:
  - State a number, date or version that the facts do not hold. Rounding is fine; sums and ratios are not.
  - Treat an unknown fact as zero, or as good or bad news.
  - Guess at causes, or use anything that you know of the project from elsewhere.
  - Recommend for or against the project. Others do that.
instructions: |
  text: 3 to 5 plain sentences, the most telling first: where activity is heading, how much rests on few
  people, the rhythm of releases, and how quickly users are answered. A small, finished library may be quiet
  and still healthy. Write no fact ids in the text.
  facts: the ids of the facts that you used.
prompt: |
  <facts>
  {% for fact in facts %}
  {% if fact.status == "known" %}
  {{ fact.id }}: {{ fact.value }} {{ fact.unit or "" }}{{ " (sample: %d)" % fact.sample_size if fact.sample_size else "" }}
  {% else %}
  {{ fact.id }}: {{ fact.status }}
  {% endif %}
  {% endfor %}
  </facts>
input: schemas.diligence.agents:HealthInput
reply: schemas.diligence.agents:HealthReply
output: schemas.diligence.agents:HealthOutput
support: health
queue: health
model: fast
temperature: 0
retries: 3
max_output_tokens: 500
typical_input_tokens: 800
