import shutil
import socket
import threading

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from orchestrator.ledger import Ledger
from orchestrator.web.app import create_app
from orchestrator.web.site import Site
from schemas.settings import Settings
from tests.support.dashboard import store_batch
from tests.support.product import require

# Playwright acts only on what is visible, and would else be quicker than a page's scripts.
_HIDDEN_UNTIL_LOADED = """
const hiding = new CSSStyleSheet();
hiding.replaceSync("html { visibility: hidden }");
document.adoptedStyleSheets = [hiding];
addEventListener("load", () => { document.adoptedStyleSheets = []; });
"""


@pytest.fixture
def connect():
    """A client of a dashboard that is offline and has no worker, so that no target is ever fetched."""
    ledgers = []

    def client(**settings):
        ledgers.append(ledger := Ledger(configured := Settings(**settings)))
        ledger.schema.migrate()
        site = Site(configured, ledger, is_offline=True)
        made = TestClient(create_app(site), "http://localhost", follow_redirects=False)
        made.site = site
        made.store = lambda digests, **details: store_batch(
            ledger, configured, [one.model_dump(mode="json") for one in digests], **details
        )
        return made

    yield client
    for ledger in ledgers:
        ledger.database.engine.dispose()


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def dashboard(client):
    """The client, with its dashboard served to browsers at its `url`."""
    server = uvicorn.Server(uvicorn.Config(client.app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield client
        server.should_exit = True
        thread.join()


@pytest.fixture
def page():
    """Fails the test on a script error or a breach of the content security policy."""
    require("chromium")
    complaints = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        opened = browser.new_page()
        opened.set_default_timeout(90_000)
        opened.add_init_script(_HIDDEN_UNTIL_LOADED)
        opened.on("pageerror", lambda error: complaints.append(error))
        opened.on("console", lambda line: "Security Policy" in line.text and complaints.append(line.text))
        yield opened
        browser.close()
    assert not complaints
