"""Keeps the processes of a one-machine fleet running, with as many workers as its folder asks for."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deploy.servers import Server
from deploy.site import Site
from schemas.errors import UsageError

COMMAND = Path(sys.executable).with_name("repovet")
# Three processes, since each costs about 175 MB. `scale` takes any other queues as well.
ROLES = {"collect": "collect,render,tools", "review": "review", "agents": "recon,health,risk,agents"}
RESTART_SECONDS = 5
STOP_SECONDS = 120


@dataclass
class _Running:
    process: subprocess.Popen[bytes]
    started_at: float


class Supervisor:
    def __init__(
        self,
        site: Site,
        servers: Sequence[Server],
        environment: Mapping[str, str],
        services: Mapping[str, Sequence[str]],
    ) -> None:
        """`services` are the commands besides the workers, by name."""
        self.site = site
        self.servers = servers
        self.environment = os.environ | dict(environment)
        self.services = services
        self._running: dict[str, _Running] = {}
        self._leaving: dict[str, _Running] = {}
        self._recorded: dict[str, int] = {}

    def tend(self) -> None:
        """Start what is missing or has died, and let surplus workers finish their steps."""
        for server in self.servers:
            if server.process and server.process.poll() is not None:
                print(f"{type(server).__name__} ended. Starting it again.", flush=True)
                try:
                    server.start()
                except UsageError as error:
                    print(error, flush=True)
        wanted = self._wanted()
        for name in self._running.keys() - wanted.keys():
            self._dismiss(name)
        self._leaving = {name: one for name, one in self._leaving.items() if one.process.poll() is None}
        for name in sorted(wanted.keys() - self._leaving.keys()):
            if one := self._running.get(name):
                if one.process.poll() is None or time.monotonic() < one.started_at + RESTART_SECONDS:
                    continue
                status = one.process.returncode
                print(
                    f"{name} ended with status {status}. Starting it again. See {self.log(name)}", flush=True
                )
            self._start(name, wanted[name])
        self._record()

    def first_ended(self) -> str | None:
        return next((name for name, one in self._running.items() if one.process.poll() is not None), None)

    def log(self, name: str) -> Path:
        return self.site.folder / "logs" / f"{name}.log"

    def stop(self) -> None:
        """Steps in hand get STOP_SECONDS, or until Ctrl-C. The next start takes up the rest."""
        for name in list(self._running):
            self._dismiss(name)
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            for one in self._leaving.values():
                one.process.wait(max(0, deadline - time.monotonic()))
        for one in self._leaving.values():
            one.process.kill()
            one.process.wait()
        self.site.write("processes", {})

    def _wanted(self) -> dict[str, Sequence[str]]:
        wanted = dict(self.services)
        for role, count in self.site.read("workers").items():
            for number in range(1, count + 1):
                name = f"{role.replace(',', '+')}-{number}"
                wanted[name] = ("worker", "--queues", ROLES.get(role, role), "--name", name)
        return wanted

    def _start(self, name: str, arguments: Sequence[str]) -> None:
        with self.log(name).open("ab") as log:
            # Its own session: Ctrl-C and our SIGTERM together would make a worker drop its steps.
            process = subprocess.Popen(
                [COMMAND, *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._running[name] = _Running(process, time.monotonic())

    def _dismiss(self, name: str) -> None:
        self._leaving[name] = self._running.pop(name)
        self._leaving[name].process.terminate()

    def _record(self) -> None:
        processes = {type(server).__name__.lower(): server.process for server in self.servers}
        processes |= {name: one.process for name, one in self._running.items()}
        processes |= {f"{name} (leaving)": one.process for name, one in self._leaving.items()}
        living = {
            name: process.pid for name, process in processes.items() if process and process.poll() is None
        }
        if living != self._recorded:
            self.site.write("processes", living)
            self._recorded = living
