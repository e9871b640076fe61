key: example.summarize
body: Our own summary.
