# Each runs the `rutter` on PATH.
- id: rutter-scan
  name: Rutter secret scan
  description: Refuse staged secrets and risky commands.
  entry: rutter scan --staged --strict
  language: system
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: rutter-rules
  name: Rutter project rules
  description: Judge what is staged by the project's rules.
  entry: rutter rules check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
- id: rutter-check
  name: Rutter checks
  description: Run the project's checks whose evidence no longer holds.
  entry: rutter check --changed
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
