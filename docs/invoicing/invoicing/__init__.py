"""An invoicing service on SQLAlchemy."""
