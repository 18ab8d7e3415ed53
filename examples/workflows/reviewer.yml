# The review and the gate. Require the `review` check in the branch's rules.
name: Reviewer

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  merge_group:
  # Runs on the default branch fill the cache that new pull requests start from.
  push:
    branches: [main]

permissions: {}

jobs:
  review:
    name: review
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment
    concurrency:
      group: reviewer-${{ github.event.pull_request.number || github.sha }}
      queue: max
    steps:
      - uses: OWNER/reviewer@v1
