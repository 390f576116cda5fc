"""Who has taken a change that staff make by hand."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("actions", sa.Column("taken_by", sa.String))
