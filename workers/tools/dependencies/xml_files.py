"""What Maven's and NuGet's project files share: XML, properties and ranges in brackets."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

_PROPERTY = re.compile(r"\$[{(]([\w.-]+)[})]")
_EXACT = re.compile(r"\[?(\w[\w.-]*(?:\+[\w.-]+)?)\]?")
_MAX_NESTING = 8
_MAX_VALUE_CHARACTERS = 500


def parse_xml(text: str) -> Element:
    """The root element, with namespaces removed from all tags."""
    root: Element = fromstring(text.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def expand(value: str | None, variables: Mapping[str, str]) -> str:
    """Fill in properties. Unknown ones stay as written."""
    text = (value or "").strip()
    for _ in range(_MAX_NESTING):
        if "$" not in text or len(text) > _MAX_VALUE_CHARACTERS:
            break
        text = _PROPERTY.sub(lambda match: variables.get(match[1], match[0])[:_MAX_VALUE_CHARACTERS], text)
    return text[:_MAX_VALUE_CHARACTERS]


def exact_version(wanted: str) -> str | None:
    match = _EXACT.fullmatch(wanted)
    return match[1] if match and any(map(str.isdigit, wanted)) else None
