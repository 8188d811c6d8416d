"""A package that was answered without its look-up has no step to redo, and is asked about again."""

from tests.support.deps_dev_server import DepsDevServer
from tests.support.forge_server import Answer
from tests.support.osv_server import OsvServer, osv_record
from tests.support.product import Product


def test_resume_finds_the_flaw_that_an_outage_hid(tmp_path):
    flaw = osv_record("GHSA-1", "flawed", ecosystem="npm")
    with DepsDevServer() as registry, OsvServer([flaw]) as osv:
        registry.publish("npm", "flawed", "1.0.0", licenses=["MIT"])
        osv.scripted[""] = [Answer("Unavailable", 503)] * 100
        with Product(tmp_path, REPOVET_OSV_URL=osv.url, REPOVET_DEPS_DEV_URL=registry.url) as product:
            product.run("assess", "pkg:npm/flawed@1.0.0", "--fail-on", "caution", status=3)
            osv.scripted.clear()
            assert "rows to look up again: 1" in product.run("resume", "--degraded", status=1).stderr
