# Code scanning alerts. An upload replaces the whole analysis, so it is an audit's report and never a review's.
name: Reviewer alerts

on:
  push:
    branches: [main]

permissions: {}

jobs:
  audit:
    name: audit
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: read # for the upload, in a private repository
      contents: read # to check out
      security-events: write # to upload
    concurrency:
      group: reviewer-alerts
    steps:
      # The audit reads these files, and so does the upload, to fingerprint each alert.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: pipx install git+https://github.com/OWNER/reviewer@v1
      - run: reviewer audit --trust-repo --fail-on never --format sarif --output "$RUNNER_TEMP/reviewer.sarif"
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/reviewer.sarif
          category: reviewer
