- id: reviewer
  name: reviewer
  description: Review the change in the context of the whole repository.
  entry: reviewer hook
  language: python
  # Deleting a file can break another, and pre-commit passes no name for it.
  always_run: true
  require_serial: true
  # pre-commit hides a passing hook's output, and warnings pass.
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
