"""Erasing a user or a tenant: the records stay, under an alias that leads nowhere."""
