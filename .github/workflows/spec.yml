# Checks that generated/ is current, and reports what a pull request's spec breaks and who gains access.
name: Spec

on: pull_request

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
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
          start=$(git merge-base "$BASE" HEAD)
          if [ -z "$(git ls-tree "$start" spec/capabilities.yaml)" ]; then
            echo "This pull request adds the spec, so there is nothing to compare: read it whole." >> "$GITHUB_STEP_SUMMARY"
            exit 0
          fi
          .venv/bin/capsmith diff --merge-base "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          .venv/bin/capsmith diff --merge-base "$BASE" --format github
