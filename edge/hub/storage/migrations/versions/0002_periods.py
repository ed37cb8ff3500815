"""The database remembers how long it keeps things."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.add_column("installation", sa.Column("seconds_days", sa.Integer))
    op.add_column("installation", sa.Column("minutes_days", sa.Integer))
    # The defaults are for a new database only. One in use may have been kept for longer.
    op.execute(
        "UPDATE installation SET seconds_days = 30, minutes_days = 400 WHERE NOT EXISTS (SELECT 1 FROM rooms)"
    )
