"""Each module has `rows(folder)`, which measures and yields its rows."""
