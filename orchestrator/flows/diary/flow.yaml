name: diary
description: Turn a day's notes into a proofread draft of a diary entry.
input:
  date: str
  notes: str
  banned_words: {type: [str], default: [delve, tapestry, testament]}
label: input.date

# Every step may fail. What there is by then is saved, marked for a person.
steps:
  - id: material
    role: gatherer
    on_failure: continue
    with: {notes: input.notes}

  - id: outline
    when: material
    role: outliner
    on_failure: continue
    with: {events: material.events}

  - id: entry
    when: outline
    on_exhausted: continue
    loop:
      id: write
      role: writer
      on_failure: continue
      with:
        points: outline.points
        events: material.events
        banned_words: input.banned_words
        critique: critique
    check:
      when: result
      steps:
        - id: rules
          value:
            - none if result.title | trim else "The front matter needs a title."
            - none if result.tags | map("trim") | select | list else "The front matter needs a tag."
            - none if result.text | trim else "The entry has no text."
            - >-
              "Leave out these words: " ~ input.banned_words | join(", ")
              if [result.title, result.text, result.tags | join(" ")] | join(" ") | mentions(*input.banned_words)
              else none
        - id: proofread
          when: not rules | select | list
          role: proofreader
          on_failure: continue
          with: {events: material.events, text: result.text}
        - id: faults
          value: proofread.faults if proofread else rules | select
    until: not faults
    critique: faults

  - id: draft
    value: entry.value if entry else none

output:
  date: input.date
  status: "'draft' if draft and entry.passed and not run.problems else 'needs a person'"
  open_points: run.problems | map(attribute="error") | unique | list + (entry.critique or [] if entry else [])
  title: draft.title if draft else input.date
  tags: draft.tags if draft else []
  text: draft.text if draft else none
  outline: outline.points if outline else material.events if material else input.notes.splitlines() | select
