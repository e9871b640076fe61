"""What applies to one call, as pure functions that the server and `kairo_sdk` share."""
