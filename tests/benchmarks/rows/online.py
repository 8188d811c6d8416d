"""The embedded product with a model, GitHub and the data services, all on loopback."""

import json
from contextlib import contextmanager
from tempfile import mkdtemp
from typing import NamedTuple

from deploy.servers import free_port
from schemas.diligence.catalogue.third_party import SUBMODULES
from tests.benchmarks.rows.answers import ModelProcess, model_process
from tests.benchmarks.rows.whole_command import usage_of
from tests.support.deps_dev_server import DepsDevServer
from tests.support.end_of_life_server import EndOfLifeServer
from tests.support.forge_data import healthy_project
from tests.support.github_server import GitHubServer
from tests.support.osv_server import OsvServer
from tests.support.product import COMMAND, Product

NEED = ("--need", "Reports an error when its input is invalid")


class Online(NamedTuple):
    product: Product
    model: ModelProcess
    github: GitHubServer

    def assess(self, *arguments):
        """The reports, in each of which no step fell back on its rules, and what the command used."""
        out = self.product.folder / mkdtemp(dir=self.product.folder)
        used = usage_of([COMMAND, "assess", *arguments, "--model", "deepseek", "--out", out], self.product)
        reports = [json.loads(file.read_text()) for file in out.glob("due-diligence-*.json")]
        for report in reports:
            views = self.product.ledger.views
            faults = [(step.key, step.error) for step in views.steps(report["run_id"]) if step.error]
            if report["facts"][SUBMODULES.id]["value"]:  # no server here has them
                faults = [fault for fault in faults if fault[0] != "advisories"]
            assert not faults, faults
        return reports, used


@contextmanager
def online(bench, **model_options):
    with (
        model_process(**model_options) as model,
        GitHubServer() as github,
        OsvServer() as osv,
        DepsDevServer() as deps_dev,
        EndOfLifeServer({"python": {"3.12": False}}) as end_of_life,
    ):
        for case in bench.cases:  # real issues fill the space that the prompt gives them
            for issue in github.add(healthy_project(case["repo"])).issues:
                issue.title, issue.body = issue.title * 4, issue.body * 20
        services = {
            "REPOVET_OSV_URL": osv.url,
            "REPOVET_DEPS_DEV_URL": deps_dev.url,
            "REPOVET_ENDOFLIFE_URL": end_of_life.url,
            # Submodules name real hosts. Nothing listens here, so no request leaves the machine.
            "HTTPS_PROXY": f"http://127.0.0.1:{free_port()}",
        }
        environment = model.environment | github.environment | services
        with Product(mkdtemp(dir=bench.folder), **environment) as product:
            yield Online(product, model, github)
