"""The snapshot step: everything that later steps need from the repository itself.

An unchanged repository is not read again. So the collectors and the network are imported where they are used.
"""

from contextlib import suppress
from pathlib import Path

from schemas.diligence.basis import OutdatedError
from schemas.diligence.method import method
from schemas.diligence.request import Request
from schemas.diligence.snapshot import Snapshot
from schemas.diligence.steps import CollectInput
from schemas.errors import PermanentError, TransientError
from schemas.messages import text_of
from workers.collectors.fingerprint import fingerprint, reads_branches
from workers.collectors.git.state import local_state, served_state
from workers.collectors.later_day import on_later_day
from workers.context import ToolContext


def snapshot(given: CollectInput, context: ToolContext) -> Snapshot:
    """The same commits and day give the same snapshot, from a local clone or a served one."""
    try:
        return _reused(given.request, context) or _read(given.request, context)
    except (PermanentError, TransientError) as error:
        may_pass = isinstance(error, TransientError) and not context.is_last_attempt
        if may_pass or not given.request.packages:
            raise
        return _of_package_alone(given.request, context, error)


def _reused(request: Request, context: ToolContext) -> Snapshot | None:
    earlier = _earlier(context)
    basis = earlier and earlier.basis
    if not (earlier and basis and basis.first_day <= request.as_of <= basis.last_day):
        return None
    location, remote = request.location, None
    if location.url:
        from workers.collectors.git.remote import Remote

        remote = Remote(location.url, context)
        state: str | None = served_state(remote.git(["ls-remote"], []), with_branches=reads_branches(request))
    else:
        state = local_state(Path(location.path)) if location.path else None
    if state is None or fingerprint(request, context.settings, state) != basis.fingerprint:
        return None
    try:
        result = on_later_day(earlier, basis, request)
    except OutdatedError:
        return None
    result.is_public = remote is not None and not request.offline and remote.is_public()
    return result


def _earlier(context: ToolContext) -> Snapshot | None:
    if context.earlier is not None:
        with suppress(ValueError):  # another release or another tool made it
            return Snapshot.model_validate(context.earlier)
    return None


def _read(request: Request, context: ToolContext) -> Snapshot:
    from workers.collectors.repository_reading import read_repository

    return read_repository(request, context)


def _of_package_alone(request: Request, context: ToolContext, cause: Exception) -> Snapshot:
    """Its name and version are enough for advisories and for its registry's record."""
    from workers.collectors.unread import nothing_to_read

    if request.location.url:
        context.shortfalls.append(text_of(cause))
    result = nothing_to_read(request, request.unread.why if request.unread else text_of(cause))
    result.method = method()
    return result
