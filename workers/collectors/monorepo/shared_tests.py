"""A package without tests in its folder may be tested from elsewhere in its repository."""

from schemas.diligence.catalogue.code import TEST_FILES, TEST_RATIO
from schemas.diligence.facts import Fact
from schemas.messages import message
from workers.collectors.code.paths import is_test, is_vendored, language_of
from workers.collectors.git.repository import Tree
from workers.collectors.monorepo.members import Member, project_of


def with_shared_tests(facts: list[Fact], tree: Tree, member: Member) -> list[Fact]:
    """Tests that belong to no package, or to one that needs this one, leave its test ratio unknown."""
    if TEST_FILES.of({fact.id: fact for fact in facts}) != 0:
        return facts
    tests = (path for path in tree.files if language_of(path) and is_test(path) and not is_vendored(path))
    homes = {None, *member.dependents}
    shared = next((path for path in tests if project_of(path, member.projects) in homes), None)
    if shared is None:
        return facts
    why = message("Its folder has no tests, but others may cover it, such as {path}.", path=shared)
    return [TEST_RATIO.unknown(why) if fact.id == TEST_RATIO.id else fact for fact in facts]
