# Dropped.
