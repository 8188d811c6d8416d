from orchestrator.intake.credentials import without_credentials
from orchestrator.intake.listed import Listed
from schemas.diligence.rows import Row


def read_file(name: str, content: bytes, column: str | None) -> list[Listed]:
    lines = enumerate((line.strip() for line in content.decode("utf-8-sig").splitlines()), 1)
    return [
        Listed(Row(text=without_credentials(text), source=name, line=number))
        for number, text in lines
        if text and not text.startswith("#")
    ]
