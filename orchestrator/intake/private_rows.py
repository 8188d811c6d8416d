"""Keeps the packages that the user's own tools treat as private from going to public services."""

from contextlib import suppress
from dataclasses import replace

from orchestrator.intake.listed import Listed, RowError, private_registry_error
from orchestrator.intake.options import IntakeOptions
from orchestrator.intake.packages import names_package, parse_package
from orchestrator.intake.resolving import needs_look_up
from schemas.diligence.private_names import PrivateNames
from schemas.diligence.request import Package
from schemas.language import say
from schemas.settings import Settings


def users_private_names(listed: list[Listed]) -> list[PrivateNames]:
    """By this machine's settings, for the ecosystems of these rows."""
    ecosystems = {package.ecosystem for package in map(_package, listed) if package}
    if not ecosystems:
        return []
    from workers.collectors.dependencies.adapters import adapters

    readers = (adapter.private_names for name, adapter in adapters().items() if name in ecosystems)
    return [names for read in readers if read for names in read()]


def mark_private(listed: list[Listed], options: IntakeOptions, settings: Settings) -> list[Listed]:
    """Each such row gets an error, as if its file had named the registry."""
    private = [*options.private_names, *users_private_names(listed)]
    return [_marked(item, private, options, settings) for item in listed] if private else listed


def _marked(item: Listed, private: list[PrivateNames], options: IntakeOptions, settings: Settings) -> Listed:
    from workers.collectors.dependencies.registries import serves_public

    package = _package(item)
    names = next((each for each in private if package and each.include(package)), None)
    if package is None or names is None or item.row.error or item.checkout:
        return item
    if names.registry:
        if item.origin and serves_public(item.origin):
            return item
        registry, error = names.registry, private_registry_error(names.registry)
    else:
        # It has no public namesake, so its own forge and local records may still speak for it.
        if settings.share_private_packages or not needs_look_up(item, options, settings):
            return item
        registry = package.name.partition("/")[0]
        error = say(
            "Your settings mark {pattern} as private, so its name was not sent out. "
            "Give its repository's URL.",
            pattern=names.pattern,
        )
    update = {"package": package, "registry": registry, "error": error}
    return replace(item, row=item.row.model_copy(update=update))


def _package(item: Listed) -> Package | None:
    if item.row.package is None and names_package(item.row.text):
        with suppress(RowError):
            return parse_package(item.row.text)[0]
    return item.row.package
