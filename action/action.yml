name: Perito
description: Verifies evidence of an AI agent's work, and writes the report to the job's summary
branding:
  icon: search
  color: blue

inputs:
  paths:
    description: Files and folders of evidence, one on each line
    required: true
  changed-only:
    description: Whether to check only those files under `paths` that were added or changed since `base`
    default: "false"
  keys:
    description: Keys or key ids to trust, one on each line
  allowed-signers:
    description: A signer list. Take it from the base branch, never from the pull request
  allow-unconfirmed:
    description: Whether intact evidence passes although no signer is named
    default: "false"
  tsa-certs:
    description: Certificate files for timestamps, one on each line
  require:
    description: Conditions that must be met, one on each line
  fail-on:
    description: Fail on a finding of this severity or above (low, medium, high or critical)
  with:
    description: Files and folders to compare the evidence with, one on each line
  repo:
    description: A repository that must contain the recorded commits
  base:
    description: The evidence must account for every file changed from this revision to HEAD

outputs:
  exit-code:
    description: The exit code of `perito verify`
    value: ${{ steps.verify.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build Perito
      shell: bash
      # The build runs outside the checkout, because a pull request could change cargo's settings there.
      working-directory: ${{ github.action_path }}/..
      run: |
        cargo install --locked --path crates/perito-cli --root "$RUNNER_TEMP/perito"
        echo "$RUNNER_TEMP/perito/bin" >> "$GITHUB_PATH"
    - name: Verify
      id: verify
      shell: bash
      env:
        PERITO_PATHS: ${{ inputs.paths }}
        PERITO_CHANGED_ONLY: ${{ inputs.changed-only }}
        PERITO_KEYS: ${{ inputs.keys }}
        PERITO_ALLOWED_SIGNERS: ${{ inputs.allowed-signers }}
        PERITO_ALLOW_UNCONFIRMED: ${{ inputs.allow-unconfirmed }}
        PERITO_TSA_CERTS: ${{ inputs.tsa-certs }}
        PERITO_REQUIRE: ${{ inputs.require }}
        PERITO_FAIL_ON: ${{ inputs.fail-on }}
        PERITO_WITH: ${{ inputs.with }}
        PERITO_REPO: ${{ inputs.repo }}
        PERITO_BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/verify.sh"
