"""The `forge` tool: what a repository's forge says of it."""

from schemas.diligence.catalogue import declared_in
from schemas.diligence.catalogue import forge as forge_catalogue
from schemas.diligence.facts import Gap
from schemas.diligence.forge import ForgeEvidence, LookUpOutcome
from schemas.diligence.steps import CollectInput
from schemas.messages import Text, message, text_of
from workers.collectors.forges.hosts import ForgeHost, find_host
from workers.context import ToolContext


def forge(given: CollectInput, context: ToolContext) -> ForgeEvidence:
    """Always gives every forge fact. What the forge will not say is a gap, not an error."""
    address = given.request.location.forge
    host = find_host(address.web_url, context.settings) if address else None
    if address is None:
        return _unconsulted(LookUpOutcome.UNSUPPORTED, message("The repository is on no known forge."))
    if host is None:
        # The submitter knew this host, so this worker lacks a setting.
        return _unconsulted(
            LookUpOutcome.FAILED, message("Its host is no known forge. Add the host to the forges setting.")
        )
    url = f"{host.web_url}/{address.path}"
    if not host.has_api:
        why = message("repovet reads {host} through git alone.", host=host.name)
        return _unconsulted(LookUpOutcome.UNSUPPORTED, why, host, url)
    if given.request.offline:
        why = message("The assessment ran offline, so the forge was not asked.")
        return _unconsulted(LookUpOutcome.SWITCHED_OFF, why, host, url)
    # These bring the HTTP client, which is slow to import.
    from workers.collectors.forges.consulting import consult
    from workers.collectors.forges.records import UnavailableError

    try:
        return consult(host, address.path, given.request, context)
    except UnavailableError as error:
        context.shortfalls.append(text_of(error))
        return _unconsulted(LookUpOutcome.FAILED, text_of(error), host, url)


def _unconsulted(
    lookup: LookUpOutcome, why: Text, host: ForgeHost | None = None, url: str | None = None
) -> ForgeEvidence:
    gap = Gap(what=message("Issues, pull requests, stars and archived status"), why=why)
    return ForgeEvidence(
        kind=host.software.kind if host else None,
        url=url,
        lookup=lookup,
        advisories_lookup=lookup,
        facts=[declared.unknown(why) for declared in declared_in(forge_catalogue)],
        gaps=[gap],
    )
