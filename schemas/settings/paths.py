from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

# Commands leave the working directory before they start work, so paths are fixed when they are read.
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
