"""The MCP adapter. Importing the SDK is slow, so `command` and `table` do without it."""
