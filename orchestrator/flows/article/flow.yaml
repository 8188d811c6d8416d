name: article
description: Plan, research and write an article from given sources, with two approvals.
input:
  topic: str
  sources: {type: [{name: str, text: str}], min: 1, max: 20}

steps:
  - id: plan
    role: planner
    with: {topic: input.topic, sources: input.sources}

  - id: agreed
    approve: plan
    like: planner
    message: Research and write the article to this plan?

  - id: research
    map: input.sources
    as: source
    typical_items: 3
    do:
      steps:
        - id: read
          role: researcher
          on_failure: continue
          with: {questions: agreed.value.questions, text: source.text}
        - id: confirmed
          tool: check_quotes
          with: {text: source.text, notes: "read.notes if read else []"}
        - value: {source: source.name, notes: confirmed.notes}

  - id: brief
    condense: {title: agreed.value.title, outline: agreed.value.outline, research: research}
    keep: [title, outline]
    role: condenser
    above_characters: 12000

  - id: draft
    on_exhausted: continue
    loop:
      id: write
      role: writer
      with: {title: brief.title, outline: brief.outline, research: brief.summary, critique: critique}
    check:
      id: attack
      role: reviewer
      with: {sections: result.sections, research: brief.summary}
    until: not attack.faults
    critique: attack.faults

  - id: signed_off
    approve: {sections: draft.value.sections, open_faults: "draft.critique or []"}
    message: Publish this draft? Any faults that the reviewer still sees are listed.
    timeout_seconds: 604800
    default: reject

  - id: cover
    role: coordinator
    with: {title: brief.title, sections: signed_off.value.sections, comment: signed_off.comment}

output:
  title: brief.title
  abstract: cover.abstract
  keywords: cover.keywords
  sections: signed_off.value.sections
  sources: research | selectattr("notes") | map(attribute="source")
  unused_sources: research | rejectattr("notes") | map(attribute="source")
