import pytest

from orchestrator.intake.batch import IntakeOptions, read_batch
from schemas.settings import Settings


@pytest.fixture
def take(tmp_path):
    """Reads targets, and files given as {name: text or bytes}. Offline unless told otherwise."""
    usual = Settings()

    def take(*targets, files=None, settings=None, **options):
        contents = [(n, c.encode() if isinstance(c, str) else c) for n, c in (files or {}).items()]
        options = IntakeOptions(**{"offline": True, "base_dir": tmp_path} | options)
        return read_batch(list(targets), contents, options, Settings(**settings) if settings else usual)

    return take


@pytest.fixture
def names(take):
    """The repository of each row of one file; None for a row with an error."""

    def names(name, content, **options):
        intake = take(files={name: content}, **options)
        return [None if index is None else intake.requests[index].request.name for _, index in intake.rows]

    return names
