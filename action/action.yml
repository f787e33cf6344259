name: Perito
description: Passes a pull request only if it is the change that a trusted signer recorded and tested
branding:
  icon: search
  color: blue

inputs:
  evidence:
    description: With `optional`, a branch that adds no evidence is judged by its diff alone. The default is the policy's
  waive:
    description: Rules whose findings a maintainer accepts, one on each line
  paths:
    description: Files and folders of evidence, one on each line. With this, `perito verify` runs in place of the gate
  changed-only:
    description: Whether to check only those files under `paths` that were added or changed since `base`
    default: "false"
  keys:
    description: Keys or key ids to trust, one on each line
  allowed-signers:
    description: A signer list. Take it from the base branch, never from the pull request
  certificate-identity:
    description: Sigstore signers to trust, one on each line
  certificate-oidc-issuer:
    description: The OIDC issuer of those signers. Leave it out, and give trusted-root, where their certificates have none
  source-repo:
    description: The repository that the signing workflow must have run for, as OWNER/REPO
  trusted-root:
    description: A Sigstore trusted root to use in place of the public one. Never take it from the pull request
  allow-unconfirmed:
    description: Whether intact evidence passes although no signer is named
    default: "false"
  tsa-certs:
    description: Certificate files for timestamps, one on each line
  require:
    description: With `paths`, conditions that must be met, one on each line
  fail-on:
    description: With `paths`, fail on a finding of this severity or above (low, medium, high or critical)
  with:
    description: With `paths`, files and folders to compare the evidence with, one on each line
  repo:
    description: The repository. The gate takes the current folder by default
  base:
    description: What the branch is to be merged into. The gate takes the base of the pull request or the merge queue by default

outputs:
  exit-code:
    description: The exit code of `perito gate` or `perito verify`
    value: ${{ steps.verify.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install Perito
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - name: Verify
      id: verify
      shell: bash
      env:
        PERITO_EVIDENCE: ${{ inputs.evidence }}
        PERITO_WAIVE: ${{ inputs.waive }}
        PERITO_PATHS: ${{ inputs.paths }}
        PERITO_CHANGED_ONLY: ${{ inputs.changed-only }}
        PERITO_KEYS: ${{ inputs.keys }}
        PERITO_ALLOWED_SIGNERS: ${{ inputs.allowed-signers }}
        PERITO_CERTIFICATE_IDENTITY: ${{ inputs.certificate-identity }}
        PERITO_CERTIFICATE_OIDC_ISSUER: ${{ inputs.certificate-oidc-issuer }}
        PERITO_SOURCE_REPO: ${{ inputs.source-repo }}
        PERITO_TRUSTED_ROOT: ${{ inputs.trusted-root }}
        PERITO_ALLOW_UNCONFIRMED: ${{ inputs.allow-unconfirmed }}
        PERITO_TSA_CERTS: ${{ inputs.tsa-certs }}
        PERITO_REQUIRE: ${{ inputs.require }}
        PERITO_FAIL_ON: ${{ inputs.fail-on }}
        PERITO_WITH: ${{ inputs.with }}
        PERITO_REPO: ${{ inputs.repo }}
        PERITO_BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/verify.sh"
