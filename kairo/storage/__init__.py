"""Kairo's database, on SQLite or PostgreSQL."""
