import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from schemas.settings import Settings
from workers.collectors.cache import store
from workers.collectors.git.cache import empty_cache

ENTRIES = {b"one": b'["a b"]', b"two": b"null"}


@pytest.fixture
def settings():
    Settings().home.mkdir()
    return Settings()


def files_in(settings):
    return [file for file in (settings.home / "results").rglob("*") if file.is_file()]


def test_entries_come_back_for_their_subject_and_owner_alone(settings):
    store.save("a", settings, ENTRIES)
    assert store.load("a", settings) == ENTRIES
    assert store.load("b", settings) == {}
    assert [file.stat().st_mode & 0o077 for file in files_in(settings)] == [0]


def test_what_another_build_wrote_is_not_read(settings, monkeypatch):
    store.save("a", settings, ENTRIES)
    monkeypatch.setattr(store, "build", lambda: "next")
    assert store.load("a", settings) == {}


def test_what_another_user_wrote_is_not_read(settings, monkeypatch):
    store.save("a", settings, ENTRIES)
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert store.load("a", settings) == {}


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda content: content[:-1], lambda content: content.replace(b"a b", b"a c")]
)
def test_a_damaged_file_reads_as_empty_and_is_replaced(settings, damage):
    store.save("a", settings, ENTRIES)
    [file] = files_in(settings)
    file.write_bytes(damage(file.read_bytes()))
    assert store.load("a", settings) == {}
    store.save("a", settings, ENTRIES)
    assert store.load("a", settings) == ENTRIES


def test_a_folder_that_cannot_be_made_is_done_without(settings):
    (settings.home / "results").write_text("in the way")
    store.save("a", settings, ENTRIES)
    assert store.load("a", settings) == {}


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(settings, monkeypatch, number):
    def fail(descriptor, mode):
        os.close(descriptor)
        raise OSError(number, os.strerror(number))

    store.save("a", settings, ENTRIES)
    monkeypatch.setattr(os, "fdopen", fail)
    store.save("a", settings, {b"three": b"3"})
    assert store.load("a", settings) == ENTRIES
    assert len(files_in(settings)) == 1


def test_the_last_room_on_a_disk_is_left_to_the_ledger(settings, monkeypatch):
    usage = shutil.disk_usage(settings.home)._replace(free=100 * 2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    store.save("a", settings, ENTRIES)
    assert files_in(settings) == []


def test_a_worker_whose_disk_is_full_drops_the_results(settings, make_context):
    store.save("a", settings, ENTRIES)
    empty_cache(make_context())
    assert files_in(settings) == []


def test_the_size_is_bounded_and_what_is_in_use_stays(settings):
    settings = settings.model_copy(update={"clone_cache_mb": 1})
    store.save("nightly", settings, ENTRIES)
    [nightly] = files_in(settings)
    os.utime(nightly, (0, 0))
    assert store.load("nightly", settings) == ENTRIES
    assert nightly.stat().st_mtime > 0
    for number in range(150):
        store.save(str(number), settings, {b"key": b"1" * 5000})
    store.save("huge", settings, {b"key": b"1" * 2**20})
    assert 2**17 < sum(file.stat().st_size for file in files_in(settings)) <= 2**18
    assert store.load("149", settings)


def test_a_reader_among_writers_sees_one_whole_file(settings):
    versions = [{b"key": bytes([digit]) * 200_000} for digit in b"1234"]
    store.save("a", settings, versions[0])

    def save_and_load(number):
        store.save("a", settings, versions[number % 4])
        return store.load("a", settings)

    with ThreadPoolExecutor(4) as pool:
        assert all(each in versions for each in pool.map(save_and_load, range(40)))
    assert len(files_in(settings)) == 1
