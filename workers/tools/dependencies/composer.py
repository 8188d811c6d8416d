"""composer.json and composer.lock."""

import json
import re

from workers.tools.dependencies.manifest import Manifest

_EXACT = re.compile(r"v?\d+(?:\.\d+){1,3}(?:-(?!dev)[\w.]+)?")


def _exact_version(wanted: str) -> str | None:
    return wanted if _EXACT.fullmatch(wanted) else None


def read_composer_json(file: Manifest) -> None:
    data = json.loads(file.text)
    for section in ("require", "require-dev"):
        file.seek(f'"{section}"')
        for name, wanted in dict(data.get(section, {})).items():
            if "/" in name:  # the others are PHP and its extensions
                line, development = file.seek(f'"{name}"'), section != "require"
                file.add(name, _exact_version(wanted), line, development=development, direct=True)
    file.publish(data.get("name"), data.get("version"))
    file.is_library = data.get("type", "project") != "project"


def read_composer_lock(file: Manifest) -> None:
    data = json.loads(file.text)
    for section in ("packages", "packages-dev"):
        for entry in data.get(section) or []:
            name = entry["name"]
            line = file.seek(f'"name": "{name}"', f'"{name}"')
            if (entry.get("dist") or {}).get("type") == "path":
                file.skip_local(name, line)
            else:
                file.add(name, _exact_version(entry["version"]), line, development=section != "packages")
