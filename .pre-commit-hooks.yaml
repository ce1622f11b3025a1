- id: detour
  name: detour
  description: Run a flow of detour.toml, repair its known failures, and stop the commit after a repair.
  entry: detour run --fail-on-fix
  # In an environment made by pre-commit, a step's `python` would no longer be the project's.
  language: system
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
