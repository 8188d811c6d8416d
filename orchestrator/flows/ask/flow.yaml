name: ask
description: Answer a question about a repository, citing checked lines.
input:
  repository: schemas.diligence.request:Request
  question: {type: str, max: 4000}
label: input.repository.name

steps:
  - id: pinned
    tool: pin_repository
    queue: collect
    time_limit_seconds: 900
    with: {request: input.repository}

  - id: answer
    typical_subtasks: 2
    manager:
      id: plan
      role: planner
      with:
        question: input.question
        listing: pinned.listing
        readme: pinned.readme
        max_subtasks: max_subtasks
        critique: critique
    workers:
      reader:
        steps:
          - id: read
            role: reader
            on_failure: continue
            with:
              repository: pinned.repository
              listing: pinned.listing
              goal: task.goal
              acceptance: task.acceptance
              earlier: earlier | map(attribute="value.claims") | sum(start=[])
              critique: critique
          - id: found
            tool: check_citations
            with: {repository: pinned.repository, claims: "read.claims if read else []"}
    review:
      # Code has the first word, so no call is spent on findings that cite nothing real.
      steps:
        - id: review
          when: result.claims and not result.problems
          role: reviewer
          on_failure: continue
          with: {goal: task.goal, acceptance: task.acceptance, claims: result.claims}
        - value:
            accepted: review.accepted if review else false
            critique: >-
              review.critique if review
              else result.problems | join(" ") or "Nothing was found. Search with other words."
    summary:
      steps:
        - id: findings
          value: results | map(attribute="value.claims") | sum(start=[])
        - id: summed_up
          when: findings
          max_rounds: 2
          on_exhausted: continue
          loop:
            steps:
              - id: write
                role: answerer
                with: {question: input.question, claims: findings, critique: critique}
              - id: cited
                tool: check_citations
                with: {repository: pinned.repository, claims: write.claims}
              - value:
                  text: write.answer if cited.claims else none
                  claims: cited.claims
                  dropped: cited.problems | length
          until: cited.claims and not cited.problems
          critique: cited.problems or ["Cite at least one finding."]
        - value:
            written: summed_up.value if summed_up else none
            unsettled: results | rejectattr("accepted") | map(attribute="goal")

output:
  name: pinned.name
  commit: pinned.repository.commit
  question: input.question
  answer: answer.written.text if answer.written else none
  claims: answer.written.claims if answer.written else []
  dropped_claims: answer.written.dropped if answer.written else 0
  unsettled: answer.unsettled
  problems: run.problems | map(attribute="error") | unique
  usage: run.usage
