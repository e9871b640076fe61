"""Kairo's render again, as a careful team would write it on SQLAlchemy, FastAPI and Typer."""
