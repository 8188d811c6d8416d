"""Inputs, outputs and prompts are stored once, as payloads. Older workers may go on meanwhile.

Rows keep what they hold until `orchestrator.ledger.conversion` moves it, a run at a time.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_KEY_OF_RUN = "exchanges_run_id_fkey"  # as Postgres named it


def upgrade() -> None:
    op.create_table(
        "payloads",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("base", sa.Text()),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE payloads ALTER COLUMN body SET STORAGE EXTERNAL")  # it is compressed already
    for name in ("input_id", "output_id", "reuse_key", "origin_run", "origin_key"):
        op.add_column("steps", sa.Column(name, sa.Text()))
    op.add_column("results", sa.Column("output_id", sa.Text()))
    with op.batch_alter_table("exchanges", naming_convention={"fk": _KEY_OF_RUN}) as exchanges:
        exchanges.add_column(sa.Column("request_id", sa.Text()))
        exchanges.drop_constraint(_KEY_OF_RUN, type_="foreignkey")
