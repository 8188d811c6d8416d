"""A badly behaved tool and support module, installed by putting this folder on PYTHONPATH."""

import os
import signal
import subprocess
import time
from pathlib import Path

from pydantic import BaseModel


class Note(BaseModel):
    text: str


def hang(given: Note, context) -> Note:
    """Writes its child's process id to the file named by `text`."""
    Path(given.text).write_text(str(subprocess.Popen(["sleep", "600"]).pid))
    time.sleep(600)
    return given


def rules(given):
    if given.text == "poison":
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(1)  # so that it is in hand when its neighbour kills the worker
    return Note(text=given.text)
