"""What a change to the files of share/ does to callers, in the terms of `capsmith diff`."""
