"""A night that builds on the one before says what a first night would, whatever happened in between."""

import json
import random
from datetime import date, timedelta

import pytest

from schemas.diligence.request import Request
from tests.support.flows import Driver
from tests.support.model_server import ModelServer
from tests.support.osv_server import osv_record
from tests.support.projects import build_project, sound_answer, source

ABOUT_THE_RUN = {"run_id", "usage", "generated_at", "seconds"}


class Nights:
    def __init__(self, folder, chance):
        self.chance, self.advisories = chance, folder / "advisories"
        self.repo = build_project(folder / "owner" / "widget")
        self.repo.commit({"requirements.txt": "gadget==1.0.0\n"}, date="2026-01-16")
        self.advisories.mkdir()
        self.day, self.policy, self.need = date(2026, 2, 1), {}, None
        self.new_advisory("other")

    def later(self):
        self.day += timedelta(self.chance.choice([1, 400]))

    def new_commit(self):
        changed = {f"widget/part{self.chance.randrange(4)}.py": source("new", self.chance.randint(2, 30))}
        self.repo.commit(changed, date=self.day.isoformat())

    def new_tag(self):
        self.repo.tag(f"v2.{self.chance.randrange(1000)}.0")

    def force_push(self):
        self.repo.git("reset", "--hard", "v1.0.0")
        self.repo.commit({"requirements.txt": "gadget==1.1.0\n", "LICENSE": "Mine."}, date="2026-01-17")

    def new_policy(self):
        self.policy = {"min_bus_factor": 0, "denied_licenses": ["MIT"]}

    def new_need(self):
        self.need = "scale values"

    def new_advisory(self, package="gadget"):
        record = osv_record(f"GHSA-{package}", package, database_specific={"severity": "CRITICAL"})
        (self.advisories / f"{package}.json").write_text(json.dumps(record))

    def request(self):
        named = {"target": "widget", "name": "owner/widget", "location": {"path": str(self.repo.path)}}
        dated = {"as_of": self.day.isoformat(), "as_of_given": True, "offline": True}
        return Request(**named, **dated, policy=self.policy, need=self.need).model_dump(mode="json")


def said(driver):
    steps = {step.key: step for step in driver.ledger.views.steps(driver.run_id)}
    assert [(key, step.error) for key, step in steps.items() if step.error] == []
    report = {name: value for name, value in driver.output.items() if name not in ABOUT_THE_RUN}
    return report, {key: step.output for key, step in steps.items() if key not in ("render", "snapshot")}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_a_warm_night_equals_a_cold_one(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    nights = Nights(tmp_path, chance)
    events = [nights.later, nights.new_commit, nights.new_tag, nights.force_push]
    events += [nights.new_policy, nights.new_need, nights.new_advisory]
    chance.shuffle(events)
    with ModelServer(sound_answer) as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        with Driver(osv_dir=nights.advisories) as warm:
            warm.start("due-diligence", nights.request())
            for number, event in enumerate(events):
                before = said(warm)
                event()
                warm.start("due-diligence", nights.request())
                monkeypatch.setenv("REPOVET_HOME", str(tmp_path / f"cold-{number}"))
                with Driver(osv_dir=nights.advisories) as cold:
                    assert said(warm) == said(cold.start("due-diligence", nights.request())) != before

            warm.delivered.clear()
            nights.day += timedelta(1)
            warm.start("due-diligence", nights.request())
    assert set(warm.delivered) <= {
        *("snapshot", "forge", "advisories", "evidence", "health", "risk_analyst", "audit", "render")
    }


def test_what_was_read_from_a_partial_clone_is_read_again_once_it_is_whole(tmp_path, monkeypatch):
    nights = Nights(tmp_path, random.Random(0))
    blob = nights.repo.git("rev-parse", "HEAD:requirements.txt")
    file = nights.repo.path / ".git/objects" / blob[:2] / blob[2:]
    hidden = file.rename(tmp_path / "blob")
    with ModelServer(sound_answer) as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        with Driver(osv_dir=nights.advisories) as driver:
            driver.start("due-diligence", nights.request())
            hidden.rename(file)
            driver.delivered.clear()
            driver.start("due-diligence", nights.request())
    assert "reading" in driver.delivered
