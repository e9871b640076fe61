"""What sync loads from share/ into the database, and how calls read it."""
