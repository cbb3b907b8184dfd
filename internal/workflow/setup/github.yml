# Reviews each pull request. It starts to work once gavel.yaml is on the base branch.
name: gavel
on: pull_request

concurrency:
  group: gavel-${{ github.event.pull_request.number }}
  cancel-in-progress: true

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      # The default is a merge commit, whose line numbers are not the pull request's.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install gavel and the judges
        working-directory: ${{ runner.temp }}
        run: |
          go install github.com/gavel/gavel/cmd/gavel@main
#INSTALL
      # The configuration is the base branch's, so that a pull request cannot choose its judges.
      - name: Review
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          GITHUB_TOKEN: ${{ github.token }}
#SECRETS
        run: |
          git show "$BASE:gavel.yaml" > "$RUNNER_TEMP/gavel.yaml"
          gavel review --ci --base "$BASE" --config "$RUNNER_TEMP/gavel.yaml"
