"""CPU time and peak memory of running process trees."""

import time
from contextlib import suppress

import psutil

_MEMORY_EVERY_SECONDS = 1


def _tree(pid):
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def _cpu_seconds(pids):
    """A child that has ended counts in its parent's children's times."""
    total = 0
    for process in (each for pid in pids for each in _tree(pid)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


class Meter:
    """Measures named groups of process ids from now until `stop`."""

    def __init__(self, groups):
        self._groups = groups
        self._before = {name: _cpu_seconds(pids) for name, pids in groups.items()}
        self._sampled_at = 0
        self.peak_mb = dict.fromkeys(groups, 0)  # of the group's largest process, without its children
        self._started = time.monotonic()

    def sample(self):
        if time.monotonic() - self._sampled_at < _MEMORY_EVERY_SECONDS:
            return
        self._sampled_at = time.monotonic()
        for name, pids in self._groups.items():
            sizes = (psutil.Process(pid).memory_info().rss / 1e6 for pid in pids)
            self.peak_mb[name] = max(self.peak_mb[name], *sizes)

    def stop(self):
        self.seconds = time.monotonic() - self._started
        self.cpu_seconds = {
            name: _cpu_seconds(pids) - self._before[name] for name, pids in self._groups.items()
        }
        self._sampled_at = 0
        self.sample()
        return self

    @property
    def own_cpu_seconds(self):
        """Without the test model's."""
        return sum(seconds for name, seconds in self.cpu_seconds.items() if name != "model")
