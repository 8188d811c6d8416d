import gc


def collect_less_often() -> None:
    """Imports and parsed JSON make many objects and few cycles, and Python's default scans them every 700."""
    gc.set_threshold(50_000, 10, 10)
