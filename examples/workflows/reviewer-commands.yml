# Commands such as `/reviewer review`. Keep this job apart from the gate's: a skipped job counts as passed.
name: Reviewer commands

on:
  # Safe here: nothing is checked out, and only people with write access are obeyed.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  command:
    name: command
    if: >-
      (github.event.issue.pull_request || github.event.pull_request)
      && startsWith(github.event.comment.body, '/reviewer')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment
    concurrency:
      group: reviewer-${{ github.event.pull_request.number || github.event.issue.number }}
      queue: max
    steps:
      - uses: OWNER/reviewer@v1
        with:
          # Optional. Give the other workflow the same two inputs.
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          sandbox: ${{ secrets.ANTHROPIC_API_KEY != '' }}
