import threading
import time
from concurrent.futures import ThreadPoolExecutor

from schemas.diligence.method import _once


def test_threads_that_ask_together_share_one_reading():
    readings, together = [], threading.Barrier(4)

    @_once
    def read():
        readings.append(1)
        time.sleep(0.02)
        return "hash"

    def ask(_):
        together.wait()
        return read()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == {"hash"}
    assert len(readings) == 1
