"""The one search for capabilities, behind MCP's search mode, the command `search` and the Cockpit."""
