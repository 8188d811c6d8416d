"""A private instance of the real Gitea, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

ADMIN, PASSWORD = "keeper", "not-a-real-password-1"
_CONFIG = """
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[log]
LEVEL = Error
"""


class Gitea:
    def __init__(self, url, token):
        self.url, self.token = url, token
        self.client = httpx.Client(
            base_url=f"{url}/api/v1", headers={"authorization": f"token {token}"}, timeout=60
        )

    def as_forge(self):
        return {"url": self.url, "kind": "gitea", "token": self.token}

    def call(self, method, path, by=ADMIN, **body):
        """An API call as any user."""
        reply = self.client.request(method, path, json=body or None, headers={"sudo": by})
        reply.raise_for_status()
        return reply.json() if reply.content else None

    def add_user(self, name):
        account = {"username": name, "email": f"{name}@example.org", "password": PASSWORD}
        self.call("POST", "/admin/users", **account, must_change_password=False)


def until_accepted(attempt):
    """For what Gitea gets ready in the background."""
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError):
            return attempt()
        time.sleep(0.2)
    return attempt()


@contextmanager
def running_gitea():
    binary = shutil.which("gitea")
    if binary is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("gitea is not on PATH; ./run test provides it")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "app.ini").write_text(_CONFIG.format(home=home, port=port))
        options = {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": folder}}
        if os.geteuid() == 0:  # Gitea refuses root, and `nobody` may not reach a binary in root's home
            binary = shutil.copy(binary, home)
            for path in (home, home / "app.ini"):
                shutil.chown(path, "nobody")
            options |= {"user": "nobody"}
        command = [binary, "--config", str(home / "app.ini")]

        def run(arguments):
            return subprocess.check_output([*command, *arguments.split()], text=True, **options)

        run("migrate")
        account = f"--username {ADMIN} --email {ADMIN}@example.org --password {PASSWORD}"
        token = (
            run(f"admin user create --admin {account} --access-token").partition("created... ")[2].split()[0]
        )
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as process:
            gitea = Gitea(f"http://127.0.0.1:{port}", token)
            try:
                until_accepted(lambda: gitea.call("GET", "/version"))
                yield gitea
            finally:
                gitea.client.close()
                process.kill()
