# Checks that generated/ is current, and reports what a pull request's spec breaks and who gains access.
name: Spec

on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The review needs the merge base.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Check the generated files
        run: make check
      - name: Review the spec
        if: ${{ !cancelled() }}
        run: |
          .venv/bin/capsmith diff --merge-base "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          .venv/bin/capsmith diff --merge-base "$BASE" --format github
