name: due-diligence
description: Assess one git repository and write its report.
input: schemas.diligence.request:Request

steps:
  - parallel:
      - id: snapshot
        tool: snapshot
        queue: collect
        time_limit_seconds: 900
        with: {request: input}
      - id: forge
        tool: forge
        queue: collect
        on_failure: continue
        stand_in: "[input.location.forge, input.offline, input.as_of_given and input.as_of]"
        with: {request: input}

  - parallel:
      - steps:
          - id: advisories
            tool: advisories
            queue: collect
            on_failure: continue
            stand_in: "[snapshot.commit, snapshot.method, input.packages, input.offline, input.as_of_given and input.as_of]"
            with:
              request: input
              snapshot: snapshot | without("basis", "readme", "head_readme", "edits", "core_files.passages", "core_files.functions")
              forge: forge
          - id: evidence
            tool: evidence
            queue: collect
            with:
              request: input
              snapshot: &outline >-
                snapshot | without("basis", "readme", "head_readme", "edits", "releases", "dependencies", "actions",
                "core_files.passages", "core_files.functions")
              forge: forge
              advisories: advisories | without("packages")
      - id: reading
        when: has_model
        tool: plan_reading
        queue: collect
        time_limit_seconds: 900
        on_failure: continue
        with:
          repository: &repository >-
            snapshot.commit and {"location": input.location, "commit": snapshot.commit, "subfolder": snapshot.subfolder,
            "lacking": snapshot.lacking}
          core_files: snapshot.core_files
          depth: input.depth

  - parallel:
      - id: recon
        role: recon
        on_failure: continue
        with:
          name: input.name
          need: input.need
          readme: snapshot.readme
          description: forge.description if forge else none
          issues: &issues forge.issues if forge else []
      - id: health
        role: health
        on_failure: continue
        with:
          facts: evidence.facts
          name: input.name
          readme: snapshot.readme if snapshot.commit == snapshot.head else snapshot.head_readme
          head: snapshot.head
          issues: *issues

      - when: snapshot.commit and input.requirements
        steps:
          - id: tree_map
            when: has_model
            tool: map_tree
            queue: collect
            on_failure: continue
            with: {repository: *repository}
          - id: requirement_checks
            map: input.requirements
            as: requirement
            typical_items: input.requirements | length
            do:
              steps:
                - id: leads
                  tool: find_leads
                  queue: collect
                  time_limit_seconds: 900
                  on_failure: continue
                  with: {repository: *repository, requirement: requirement}
                - id: requirement_check
                  role: requirement_check
                  on_failure: continue
                  with:
                    repository: *repository
                    requirement: requirement
                    leads: leads
                    tree_map: tree_map.text if tree_map else ""

      - when: snapshot.commit
        steps:
          - parallel:
              - id: file_reviews
                map: snapshot.core_files
                as: file
                typical_items: 10
                do:
                  id: file_review
                  role: file_review
                  on_failure: continue
                  with: {file: file}
              - id: further_reviews
                map: reading.bundles if reading else []
                as: bundle
                typical_items: '{"quick": 0, "standard": 8, "deep": 50}[input.depth]'
                do:
                  id: further_review
                  role: further_review
                  on_failure: continue
                  with: {bundle: bundle}
              # Built while the reviewers read, so that the shortlist need not. A requirement's leads build it too.
              - id: search_index
                when: has_model and not input.requirements
                tool: build_search_index
                queue: collect
                time_limit_seconds: 900
                on_failure: continue
                with: {repository: *repository}
          - id: shortlist
            when: has_model
            tool: shortlist_findings
            queue: collect
            time_limit_seconds: 900
            on_failure: continue
            with:
              repository: *repository
              reviews: file_reviews
              further_reviews: further_reviews
              depth: input.depth
          # Their number is fixed before the reviews end, so that all the agents form one chord.
          - id: verifications
            map: range(input.verifiers if has_model else 0)
            as: rank
            typical_items: input.verifiers
            do:
              id: verifier
              role: verifier
              on_failure: continue
              with:
                repository: *repository
                suspect: shortlist.suspects[rank] if shortlist else none
          - id: code_review
            role: code_review
            on_failure: continue
            with: {reviews: file_reviews, further_reviews: further_reviews, verifications: verifications}

  - id: risk_analyst
    role: risk_analyst
    with:
      request: input
      evidence: evidence
      recon: recon
      health: health
      requirements: requirement_checks or []
      file_reviews: file_reviews
      further_reviews: further_reviews or []
      verifications: verifications or []
      code_review: code_review

  - id: audit
    when: has_model
    role: auditor
    on_failure: continue
    with:
      # The most important first, since a small context cuts from the end.
      statements: >-
        ([health] + (requirement_checks or []) + (verifications or []) + [code_review, risk_analyst, recon])
        | select | map(attribute="statements") | sum(start=[])
      facts: evidence.facts

  - id: render
    tool: render
    queue: render
    with:
      run: run
      request: input
      snapshot: *outline
      forge: forge
      evidence: evidence
      packages: advisories.packages if advisories else none
      recon: recon
      health: health
      requirements: requirement_checks or []
      coverage: reading.coverage if reading else none
      file_reviews: file_reviews
      # Null stands for a review that failed, as all do if their code could not be chosen.
      further_reviews: "[none] if has_model and not reading else further_reviews or []"
      verifications: verifications or []
      code_review: code_review
      risk_analyst: risk_analyst
      audit: audit
      sections: {}

output: render.report
digest: render.digest
# The old and the new name of a moved repository are one assessment.
same_as: >-
  [forge.url | lower, snapshot.commit, snapshot.subfolder, input.need, input.packages]
  if forge and forge.consulted and forge.url else none
