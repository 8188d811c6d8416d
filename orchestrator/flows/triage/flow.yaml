name: triage
description: Route a ticket by rule or model, extract its fields, and vote on the team.
input:
  subject: str
  body: {type: str, default: ""}

steps:
  - id: ticket
    value: {subject: input.subject, body: input.body}

  - id: kind
    rules:
      - if: (input.subject ~ " " ~ input.body) | mentions("vulnerability", "CVE", "data breach")
        to: security
      - if: input.subject | mentions("invoice", "refund")
        to: billing
    model:
      id: classify
      role: classifier
      on_failure: continue
      with: {ticket: ticket}
    threshold: 0.7
    # To have a person choose instead, add `ask: ticket`.
    default: other
    route:
      security: {value: {team: "'security'", share: none}}
      billing: {value: {team: "'billing'", share: none}}
      spam: {value: {team: none, share: none}}
      other:
        steps:
          - id: ballot
            map: range(3)
            typical_items: 3
            do:
              id: vote
              role: voter
              on_failure: continue
              with: {ticket: ticket}
            merge: {vote: result.team, weight: result.confidence}
          - value:
              team: "'support' if ballot.is_tie or not ballot.choice else ballot.choice"
              share: ballot.share

  - when: kind.route != "spam"
    parallel:
      - id: facts
        role: extractor
        on_failure: continue
        with: {ticket: ticket}
      - id: urgency
        role: prioritiser
        on_failure: continue
        with: {ticket: ticket}

output:
  subject: input.subject
  route: kind.route
  routed_by: kind.by
  team: kind.value.team
  share_of_votes: kind.value.share
  product: facts.product if facts else none
  summary: facts.summary if facts else none
  priority: urgency.priority if urgency else none
  problems: run.problems | map(attribute="error") | unique
