"""The audit log and the execution log."""
