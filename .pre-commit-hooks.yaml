- id: perito-gate
  name: Perito's gate
  description: Refuses to push a branch whose diff deletes, skips or weakens a test. It needs perito on the PATH.
  entry: packaging/pre-push.sh
  language: script
  args: [--evidence=optional]
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
