# Copy to .github/workflows/review.yml. Each script in judges/ prints one verdict, and fails only if it has none.
name: Review
on: pull_request

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  judge:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        judge: [security, tests, style]
    steps:
      # The default is a merge commit, whose line numbers are not the pull request's.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # The script is the base branch's, and its verdict stays outside the checkout.
      - name: Judge
        env:
          JUDGE: ${{ matrix.judge }}
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git archive "$BASE" judges | tar -x -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/judges/$JUDGE" > "$RUNNER_TEMP/$JUDGE.json"
      - uses: actions/upload-artifact@v4
        with:
          name: verdict-${{ matrix.judge }}
          path: ${{ runner.temp }}/${{ matrix.judge }}.json
          if-no-files-found: error
          overwrite: true

  gate:
    needs: judge
    # A skipped job counts as passed, so this one runs also when a judge has failed.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      pull-requests: write
      security-events: write
    steps:
      # This job runs nothing from the checkout. It needs it for the changed lines.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - uses: actions/download-artifact@v5
        with:
          pattern: verdict-*
          path: ${{ runner.temp }}/verdicts
          merge-multiple: true
      - id: gavel
        uses: gavel/gavel@main
        with:
          paths: ${{ runner.temp }}/verdicts
          judge-files: true
          judges: security, tests, style
          policy: code_review
          base: ${{ github.event.pull_request.base.sha }}
          title: ${{ github.event.pull_request.title }}
          sarif-file: ${{ runner.temp }}/gavel.sarif
      # Remove this step, and the permissions actions and security-events, if the repository has no code scanning.
      - if: ${{ !cancelled() && steps.gavel.outputs.sarif-file != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.gavel.outputs.sarif-file }}
