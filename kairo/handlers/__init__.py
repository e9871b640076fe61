"""The functions behind Kairo's capabilities, one module for each group."""
