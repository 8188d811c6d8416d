"""The security practices that a commit's tree shows."""

from schemas.diligence.facts import Collected, Gap
from schemas.language import say
from workers.tools.git.repository import Tree
from workers.tools.practices.automation import automation
from workers.tools.practices.binaries import binary_artifacts
from workers.tools.practices.dangerous import dangerous_workflows
from workers.tools.practices.disclosure import security_policy
from workers.tools.practices.install_scripts import install_scripts
from workers.tools.practices.leaks import committed_secrets
from workers.tools.practices.permissions import token_permissions
from workers.tools.practices.pinning import pinned_dependencies
from workers.tools.practices.workflows import read_workflows


def collect_practices(tree: Tree) -> Collected:
    """Every fact of the practices catalogue. Each check reads a bounded number of bytes."""
    workflows = read_workflows(tree)
    secrets = committed_secrets(tree)
    facts = [
        security_policy(tree),
        dangerous_workflows(workflows),
        token_permissions(workflows),
        pinned_dependencies(tree, workflows),
        binary_artifacts(tree),
        *automation(tree, workflows),
        install_scripts(tree),
        *secrets.facts,
    ]
    gaps = list(secrets.gaps)
    if workflows.unread:
        why = say(
            "Workflow files that are malformed or too large to read: {count}, starting with {path}.",
            count=len(workflows.unread),
            path=workflows.unread[0],
        )
        gaps.append(Gap(what=say("Workflow checks"), why=why))
    return Collected(facts=facts, gaps=gaps)
