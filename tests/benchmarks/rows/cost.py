"""What one repository costs in model tokens and in calls to GitHub."""

from math import isclose
from statistics import median

from tests.benchmarks.rows.bench import Figure
from tests.benchmarks.rows.online import online


def model_cost(bench):
    """The test server counts a token for every four characters."""
    with online(bench, answer="at_limit") as services:
        reports = services.assess(*map(bench.clone, bench.cases))
        billed = services.model.stats()["cost_usd"]
    usages = [report["usage"] for report in reports]
    costs = [usage["cost_usd"] for usage in usages]
    assert isclose(sum(costs), billed, rel_tol=0.01), f"the reports say ${sum(costs)}, the server ${billed}"
    files = median(len(report["review"]["files"]) for report in reports)
    tokens = (median(usage[name] for usage in usages) for name in ("input_tokens", "output_tokens"))
    yield Figure(
        f"Model cost, median of {len(reports)}, replies at their limits, DeepSeek's peak prices",
        f"${median(costs):.4f} (at most ${max(costs):.4f}); {files:g} core files; "
        + "{:,.0f} tokens in and {:,.0f} out, at 4 characters a token".format(*tokens),
        "$0.60, published",
        f"{0.60 / median(costs):.1f}× less",
        "$0.06, with 10 core files",
        median(costs) <= 0.06 and files >= 10,
    )


def github_calls(bench):
    clones = [bench.clone(case) for case in bench.cases[:3]]
    with online(bench) as services:
        reports = services.assess(*clones)
        graphql, rest = (services.github.counts[api] / len(clones) for api in ("graphql", "rest"))
    assert all(report["facts"]["stars"]["value"] for report in reports), "GitHub was not read"
    yield Figure(
        "GitHub API calls a repository, with a token",
        f"{graphql:g} GraphQL, {rest:g} REST",
        "criticality_score: about 5–7, not run here",
        target="1 GraphQL, at most 2 REST",
        is_met=graphql <= 1 and rest <= 2,
    )
