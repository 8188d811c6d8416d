"""A team's own tools, installed by putting this folder on the import path. As a program, an MCP server."""

import os
import sys
import time
from pathlib import Path

from pydantic import BaseModel


class Words(BaseModel):
    text: str


class Line(Words):
    file: str


def shout(given: Words, context) -> Words:
    """Put a text in capitals."""
    if given.text == "hang":
        time.sleep(600)
    return Words(text=given.text.upper())


def append_line(given: Line, context) -> Words:
    """Add a line to the file."""
    is_first = not Path(given.file).exists()
    with Path(given.file).open("a") as file:
        print(given.text, file=file)
    if given.text == "die" and is_first:
        os._exit(1)
    return Words(text="appended")


if __name__ == "__main__":
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("team", log_level="CRITICAL")

    @server.tool()
    def divide(number: int, by: int) -> int:
        """Divide two whole numbers."""
        return number // by + int(os.environ.get("OFFSET", "0"))

    if len(sys.argv) > 1:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
