name: gavel
description: Turn several judges' verdicts into one gate, a job summary, SARIF and comments on the pull request.
branding:
  icon: check-square
  color: purple

inputs:
  paths:
    description: Files or folders with the verdicts, one a line. A file that is committed to the repository is refused.
    default: verdicts
  judge-files:
    description: Set to `true` to count each file as one verdict, of the judge that the file is named after.
    default: "false"
  judges:
    description: The judges that have a seat, with commas. Needed unless `config` names them.
  require:
    description: Judges without whose vote there is no decision. The default is all of them.
  policy:
    description: code_review, panel, triage, synthesis, arbitration or vote. The default goes with the files.
  base:
    description: For code_review, the commit or branch to compare the checkout with. Findings outside that change do not count.
  fail-on:
    description: For code_review, the least severity that fails the gate. The default is high.
  params:
    description: The policy's own settings, as a JSON object or a file. A committed file is read from the base branch.
  title:
    description: The report's heading.
  previous:
    description: A file with the decision, as JSON, on the version that this one revises.
  config:
    description: A gavel configuration file to take a pipeline's settings from. A committed one is read from the base branch.
  pipeline:
    description: The pipeline in `config`, if it has several.
  sarif-file:
    description: Where to write the merged findings.
    default: gavel.sarif
  comment:
    description: A key that tells this gate's comment from other gates', or `none` for no comment.
    default: gavel
  line-comments:
    description: For code_review, how many findings get a comment on their lines, from 0 to 100.
    default: "30"
  token:
    description: The token that writes the comments.
    default: ${{ github.token }}
  binary:
    description: The path of a gavel that is installed already. Without it the action sets up Go and builds one.

outputs:
  gate:
    description: pass, fail or none.
    value: ${{ steps.decide.outputs.gate }}
  outcome:
    description: The policy's word, such as needs_revision, if there was one review.
    value: ${{ steps.decide.outputs.outcome }}
  sarif-file:
    description: The SARIF file, if there was a decision to write.
    value: ${{ steps.decide.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - if: inputs.binary == ''
      name: Build gavel
      shell: bash
      run: CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -tags grpcnotrace -o "$RUNNER_TEMP/gavel" ./cmd/gavel
    # Inputs reach the script only as variables, so none of them is ever read as code.
    - id: decide
      name: Decide
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_JUDGE_FILES: ${{ inputs.judge-files }}
        INPUT_JUDGES: ${{ inputs.judges }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PARAMS: ${{ inputs.params }}
        INPUT_TITLE: ${{ inputs.title }}
        INPUT_PREVIOUS: ${{ inputs.previous }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PIPELINE: ${{ inputs.pipeline }}
        INPUT_SARIF: ${{ inputs.sarif-file }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_LINE_COMMENTS: ${{ inputs.line-comments }}
        INPUT_BINARY: ${{ inputs.binary }}
        TRUSTED: ${{ github.event.pull_request.base.sha }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        if [ -z "$INPUT_JUDGES$INPUT_CONFIG" ]; then
          echo "::error::Set the input judges or config. A judge that is not named is not missed when its job fails."
          exit 2
        fi
        # Prints the files that git tracks at a path, and at the place to which its links lead.
        committed() {
          git --literal-pathspecs ls-files -- "$1" 2>/dev/null || true
          git --literal-pathspecs ls-files -- "$(realpath "$1" 2>/dev/null)" 2>/dev/null || true
        }
        paths=()
        while read -r path; do
          if [ -z "$path" ]; then continue; fi
          if [ -n "$(committed "$path" | sed -E '/(^|\/)(\.git[a-z]*|README\.md)$/d')" ]; then
            echo "::error::The input paths has files that are committed, so a pull request could write its own verdicts. Keep them in runner.temp."
            exit 2
          fi
          paths+=("$path")
        done <<<"$INPUT_PATHS"
        # A pull request must not choose its own rules, so a committed file of settings is read from its base.
        TRUSTED=${TRUSTED:-$INPUT_BASE}
        for input in INPUT_CONFIG INPUT_PARAMS INPUT_PREVIOUS; do
          file=${!input#@}
          if [ -z "$TRUSTED" ] || [ -z "$(committed "$file")" ]; then continue; fi
          git cat-file -e "$TRUSTED" 2>/dev/null || git fetch --quiet --depth=1 origin "$TRUSTED"
          printf -v "$input" %s "$(mktemp -d)/$(basename "$file")"
          if ! git show "$TRUSTED:./${file#"$PWD"/}" > "${!input}"; then
            echo "::error::$file is read from the base branch, which does not have it. Merge that file first."
            exit 2
          fi
        done
        # The report quotes judges, whose words must not be taken for workflow commands.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "${INPUT_BINARY:-$RUNNER_TEMP/gavel}" decide --ci --judge-files="${INPUT_JUDGE_FILES:-false}" \
          ${INPUT_JUDGES:+"--judges=$INPUT_JUDGES"} ${INPUT_REQUIRE:+"--require=$INPUT_REQUIRE"} \
          ${INPUT_BASE:+"--base=$INPUT_BASE"} ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} \
          ${INPUT_LINE_COMMENTS:+"--line-comments=$INPUT_LINE_COMMENTS"} \
          --policy="$INPUT_POLICY" --params="$INPUT_PARAMS" --title="$INPUT_TITLE" --previous="$INPUT_PREVIOUS" \
          --config="$INPUT_CONFIG" --pipeline="$INPUT_PIPELINE" --sarif="$INPUT_SARIF" --comment="$INPUT_COMMENT" \
          -- "${paths[@]}" 2>&1
