# Copy this file to .github/workflows/kyro.yml and set KYRO_SOURCE.
#
# The checks are shell commands from the pull request, so this job runs its author's code. Keep the trigger as
# pull_request (never pull_request_target), give the job no secrets, and keep it on GitHub's own runners.
# A pull request can still weaken its checks, the policy or this file: review changes to them.
name: Kyro

on:
  pull_request:

permissions:
  contents: read

env:
  # Where pip gets Kyro: git+https://HOST/OWNER/REPOSITORY@COMMIT, or the URL of a wheel.
  # Kyro is not on PyPI, so a bare name would install a stranger's package.
  KYRO_SOURCE: ""

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # HEAD is the pull request merged into its base branch, and HEAD^1 is that branch.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Kyro
        run: |
          if [[ "$KYRO_SOURCE" != *://* ]]; then
            echo "::error::Set KYRO_SOURCE in this workflow to the URL that Kyro is installed from."
            exit 1
          fi
          pipx install "$KYRO_SOURCE"

      # This comes before any of the pull request's code runs, and stays in the summary when verify fails.
      - name: Summarise the change
        id: summary
        run: kyro diff HEAD^1 HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"

      # Install here whatever your checks need.

      - name: Verify
        if: ${{ !cancelled() && steps.summary.outcome != 'skipped' }}
        run: kyro verify --base HEAD^1 --github
