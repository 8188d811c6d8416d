"""The due-diligence role files, and the requests that they make."""

from pathlib import Path

import yaml

from schemas.role import Role
from schemas.shapes import model_of
from workers.agent.prompts import first_request

ROLES = Path(__file__).parents[2] / "orchestrator" / "flows" / "due-diligence" / "roles"


def load_role(name):
    return Role(**yaml.safe_load((ROLES / f"{name}.yaml").read_text("utf-8")))


def request_of(name, given):
    role = load_role(name)
    return first_request(name, role, given, model_of(role.reply, name))


def prompt_of(name, given):
    return request_of(name, given).messages[0].content
