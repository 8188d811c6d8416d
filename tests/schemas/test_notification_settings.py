import json

import pytest

from schemas.errors import UsageError
from schemas.settings import load_settings

URLS = ["json://127.0.0.1/a", "mailto://127.0.0.1?to=a@example.org,b@example.org"]


@pytest.mark.parametrize("text", [*(gap.join(URLS) for gap in (" ", ",", ", ", "\r\n")), json.dumps(URLS)])
def test_urls_as_people_list_them(monkeypatch, text):
    monkeypatch.setenv("REPOVET_NOTIFY_URLS", text)
    assert [url.get_secret_value() for url in load_settings().notify_urls] == URLS


@pytest.mark.parametrize(("name", "text"), [("URLS", "hush"), ("URLS", '["hush'), ("ON", "hush")])
def test_a_wrong_setting_is_named_but_not_shown(monkeypatch, name, text):
    monkeypatch.setenv(f"REPOVET_NOTIFY_{name}", text)
    with pytest.raises(UsageError, match=f"(?i)notify_{name}") as error:
        load_settings()
    assert "hush" not in str(error.value)
