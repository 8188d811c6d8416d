"""A command loads what it uses. Each of these costs every command 5 to 50 ms."""

import subprocess
import sys

import pytest

from orchestrator.cli.main import create_cli

NETWORK = {"httpx", "urllib.request"}
SECRETS = {"workers.collectors.secrets"}


@pytest.mark.parametrize(
    ("used", "unused"),
    [
        (
            "orchestrator.cli.assessing, workers.tools.packages, workers.collectors.dependencies.members",
            NETWORK | SECRETS | {"celery"},
        ),
        (
            "workers.collectors.forges.collect, workers.collectors.advisories.collect, workers.tools.judging",
            NETWORK | SECRETS | {"tree_sitter"},
        ),
    ],
    ids=["a lock file", "the steps of an unchanged repository"],
)
def test_offline_work_leaves_the_heavy_modules_alone(used, unused):
    program = f"import sys, {used}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert unused.isdisjoint(loaded.stdout.split())


def test_a_command_is_loaded_alone_where_its_module_bears_its_name():
    assert len(create_cli("assess").registered_groups) == 1
    assert len(create_cli("status").registered_groups) == len(create_cli().registered_groups) > 1
