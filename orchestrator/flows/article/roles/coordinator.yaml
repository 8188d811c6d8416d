goal: Make an approved article ready to publish, by writing its abstract and keywords.
must_not:
  - Say anything that the article does not.
instructions: The abstract has two or three sentences. Heed the approver's `comment`, if there is one.
input: {title: str, sections: [{heading: str, text: str}], comment: str?}
output:
  abstract: str
  keywords: {type: [str], max: 6}
max_output_tokens: 400
