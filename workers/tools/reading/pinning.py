"""Fixing the commit that all later reading is about."""

from schemas.diligence.steps import CollectInput
from schemas.errors import PermanentError
from schemas.reading import Overview, Pinned
from workers.collectors.code.paths import find_readme
from workers.collectors.git.opening import open_repository
from workers.collectors.git.state import what_is_lacking
from workers.collectors.subject import find_subject
from workers.context import ToolContext
from workers.tools.reading.files import entries_of, masked_texts

README_CHARACTERS = 5000


def pin_repository(given: CollectInput, context: ToolContext) -> Overview:
    request = given.request
    with open_repository(request.location, context) as repository:
        subject = find_subject(repository, request, context.settings.max_files)
        if subject is None:
            raise PermanentError(f"{request.name} has no commit, so there is nothing to read.")
        tree, revisions = subject.tree, subject.revisions
        readme = find_readme(tree)
        return Overview(
            repository=Pinned(
                location=request.location,
                commit=tree.commit,
                subfolder=revisions.subfolder,
                lacking=what_is_lacking(tree),
            ),
            name=request.name,
            listing=entries_of(tree, revisions.subfolder or ""),
            readme_path=readme,
            readme="".join(
                text[:README_CHARACTERS] for _, text in masked_texts(tree, [readme] if readme else [])
            ),
        )
