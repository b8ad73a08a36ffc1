# Copy to .github/workflows/drift.yml, and nightly.toml to the top of your repository.
# Set the repository variable PIPELINE_SOURCE to where pip finds this project: a path or a git URL.
name: Visual drift

on:
  schedule:
    - cron: "15 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each run adds to the history that the one before it saved.
concurrency:
  group: visual-drift

jobs:
  drift:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install
        env:
          SOURCE: ${{ vars.PIPELINE_SOURCE }}
        run: pip install "$SOURCE"

      # Record or download tonight's traces into traces/candidate here.

      # GitHub evicts caches. For history that must last, give --out an s3:// URL instead.
      - name: Restore earlier nights
        uses: actions/cache/restore@v4
        with:
          path: |
            drift/runs
            drift/cache
          key: drift-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: drift-

      - name: Compare
        run: pipeline run --config nightly.toml --baseline traces/baseline --candidate traces/candidate

      # Exit codes 4 and 5 fail the job, but the run is published and worth reading.
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('drift/dashboard/summary.md') != '' }}
        run: |
          cat drift/dashboard/summary.md >> "$GITHUB_STEP_SUMMARY"
          pipeline prune --keep 30

      - name: Upload the dashboard
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: drift-dashboard
          path: drift/dashboard

      - name: Save history
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: |
            drift/runs
            drift/cache
          key: drift-${{ github.run_id }}-${{ github.run_attempt }}
