from tests.support.share import bare_shipped, share, share_over_shipped  # noqa: F401
