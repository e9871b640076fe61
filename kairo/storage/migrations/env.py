"""Alembic's entry point. `kairo.storage.schema` hands it a connection with an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
