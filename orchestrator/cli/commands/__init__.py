"""Each module here has `commands`, a Typer that `main` adds to the command line."""
