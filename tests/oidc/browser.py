"""Stands in for the user's browser: BROWSER names this file."""

import sys
import urllib.request

urllib.request.build_opener(urllib.request.HTTPCookieProcessor).open(sys.argv[1], timeout=60).close()
