"""What the wide-ledger row times, in order, and how each may grow with ten times the ledger.

`large` is a batch of the full size, `exported` a hundredth of it, and `small` the last of many nights of five
repositories. In `asking`, a tenth as many runs wait for a person. `run` and `other` are real assessments.
`locked` is a lock file of the full size, in which a tenth of the packages have an exception.
"""

from orchestrator.diligence.summary.formats import FORMATS as SUMMARIES

FLAT, LINEAR = "flat", "linear"


def _each(flat="", linear=""):
    kinds = ((flat, FLAT), (linear, LINEAR))
    return {line.strip(): kind for lines, kind in kinds for line in lines.strip().splitlines()}


# These need a worker, so they come before anything is submitted that it would go and fetch.
WORKING_COMMANDS = _each(
    flat="""
    assess first --offline
    compare first second --offline
    eval cases.csv --offline
    replay {run} --from render
    flow run due-diligence first --offline
    resume {small}
    doctor --offline
    """
)
COMMANDS = _each(
    flat="""
    status
    status {small}
    status {large}
    status nightly
    report {run}
    report {label}
    report {small}
    trace {run}
    trace {run} render
    diff {run} {other}
    replay {run}
    flow approve {asking}-1 --show
    migrate --schema-only
    """,
    linear="""
    migrate
    status {large} --json
    report {large}
    report {large} --exceptions exceptions.yaml --fail-on caution
    report {exported} --out reports
    report {exported} --format sarif
    report {exported} --format cyclonedx
    flow approve
    prune --older-than 30 --keep-latest --dry-run
    schedule add nightly --from list.csv --offline --cron @monthly
    """,
) | _each(flat="schedule list \n schedule remove nightly")
# Packages without a repository are answered at once, from local records. The second is the next night.
_LOCKED = "--from locked/package-lock.json --offline"
PACKAGE_COMMANDS = _each(
    linear=f"""
    assess {_LOCKED} --base locked/before/package-lock.json --fail-on caution --summary sarif --summary md
    assess {_LOCKED} --name locked
    assess {_LOCKED} --name locked --exceptions locked/exceptions.yaml --exceptions locked/vex.json
    report locked --format sarif
    report locked --format cyclonedx
    """
) | _each(flat="report p7@1.0.0")
READING_COMMANDS = _each(
    linear="""
    assess --from monorepo.json --offline --dry-run
    assess first --exceptions exceptions.yaml --offline --dry-run
    flow run ask --input questions.csv --offline --dry-run
    """
)
FLEET_COMMANDS = _each(linear="submit --from list.csv --offline --name submitted \n cancel submitted")
LAST_COMMANDS = _each(linear="prune --older-than 30 --keep-latest")

_PAGE_AND_CALL = """
    /batches/{small}
    /batches/{large}
    /batches/{large}/refused
    /runs/{run}
    /runs/{run}/report
    /runs/{small}-1/history
    /batches/{small}/summary
"""
_OVER_ALL = """
    /batches/{asking}
    /approvals
    /packages
    /packages?q=p7
    /exceptions
    /exceptions?q=p70
    /portfolio
    /portfolio?q=owner9&verdict=recommend&sort=last_commit
"""
READS = (
    _each(_PAGE_AND_CALL, _OVER_ALL)
    | _each(_PAGE_AND_CALL.replace(" /", " /api/v1/"), _OVER_ALL.replace(" /", " /api/v1/"))
    | _each(
        flat="""
        /
        /batches/{large}?page={last_page}
        /runs/{run}?step=render
        /runs/{run}?fact=bus_factor
        /runs/{run}/completeness
        /runs/{run}/packages
        /runs/{run}/answered?decision=approve
        /compare?run={run}&run={other}
        /api/v1/batches
        /api/v1/batches/{large}/runs?page={last_page}
        /api/v1/comparison?run={run}&run={other}
        /api/v1/runs/{run}/steps
        /api/v1/runs/{run}/steps/render
        /api/v1/runs/{run}/output
        /api/v1/runs/{run}/report/file
        /metrics
        """,
        linear="""
        /api/v1/batches/{large}/degraded
        /api/v1/batches/{large}/summary
        """,
    )
)
# The database has no part in how these differ from the CSV.
FORMATS = {f"/api/v1/batches/{{large}}/summary?format={one}": LINEAR for one in SUMMARIES if one != "csv"}
# What the server reads once, and then keeps.
FIRST_READS = _each(linear="/metrics \n /portfolio \n /exceptions")
WRITES = _each(
    flat="""
    /runs/{asking}-1/steps/publish/answer
    /api/v1/runs/{asking}-2/steps/publish/answer
    """,
    linear="""
    /new
    /api/v1/batches/from-file
    /api/v1/batches
    /batches/{posted}/cancel
    /batches/{posted}/resume
    /api/v1/batches/{posted}/cancel
    /api/v1/batches/{posted}/resume
    """,
)

# Neither a list nor the ledger bears on these. The worker has the large-batch row.
WITHOUT_SIZE = (
    *("flow check", "flow copy", "flow list", "flower", "worker"),
    *("GET /new", "GET /login", "POST /login", "POST /logout", "GET /healthz"),
    *("GET /static/shared/report.css", "GET /static/shared/summary.css", "GET /batches/BATCH/RUN.html"),
)
