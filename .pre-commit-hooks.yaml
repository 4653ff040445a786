# `system`, because the checks must run with the project's tools, which an environment made for the hook would hide.
- id: kyro
  name: Kyro's commit checks
  description: Runs the project's `commit` checks, and looks for secrets in what is staged.
  entry: kyro checkpoint pre-commit
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
