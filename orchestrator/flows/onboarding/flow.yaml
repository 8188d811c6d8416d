name: onboarding
description: Write a newcomer's guide to a repository, with a diagram of its core modules.
input:
  repository: schemas.diligence.request:Request
  max_modules: {type: int, min: 1, max: 50, default: 8}
label: input.repository.name

steps:
  - id: pinned
    tool: pin_repository
    queue: collect
    time_limit_seconds: 900
    with: {request: input.repository}

  - id: structure
    tool: map_modules
    queue: collect
    with: {repository: pinned.repository, max_modules: input.max_modules}

  - id: reviews
    map: structure.modules
    as: module
    typical_items: 8
    do:
      id: reviewed
      max_rounds: 2
      on_exhausted: continue
      loop:
        steps:
          - id: review
            role: module_reviewer
            on_failure: continue
            with: {repository: pinned.repository, module: module, critique: critique}
          - id: cited
            tool: check_citations
            with: {repository: pinned.repository, claims: "review.claims if review else []"}
          - value:
              path: module.path
              files: module.files
              uses: module.uses
              purpose: review.purpose if cited.claims else none
              claims: cited.claims
              dropped: cited.problems | length
      until: not cited.problems
      critique: cited.problems | join(" ")

  - id: modules
    value: reviews | map(attribute="value")

  - id: guide
    role: guide_writer
    on_failure: continue
    with: {name: pinned.name, readme: pinned.readme, listing: pinned.listing, modules: modules}

output:
  name: pinned.name
  commit: pinned.repository.commit
  overview: guide.overview if guide else none
  # A path that the model made up is left out.
  reading_order: >-
    (guide.reading_order if guide else [])
    | selectattr("path", "in", structure.modules | map(attribute="main_files") | sum(start=[])
      + modules | map(attribute="path") | list
      + modules | map(attribute="claims") | sum(start=[]) | map(attribute="path") | list)
  modules: modules
  share: structure.share
  dropped_claims: modules | sum(attribute="dropped")
  problems: run.problems | map(attribute="error") | unique
  usage: run.usage
