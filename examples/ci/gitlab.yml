# Copy into .gitlab-ci.yml. Each script in judges/ prints one verdict, and fails only if it has none.
# For the comments, add the variable GITLAB_TOKEN: an access token with the scope "api".
# Make it masked but not protected, since a merge request's pipeline gets no protected variables.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

stages: [judge, gate]

variables:
  GIT_DEPTH: "0"

judge:
  stage: judge
  interruptible: true
  parallel:
    matrix:
      - JUDGE: [security, tests, style]
  script:
    # The script is the target branch's, and its verdict stays outside the checkout until it has ended.
    - git fetch --quiet origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - export BASE="$(git rev-parse FETCH_HEAD)"
    - outside="$(mktemp -d)"
    - git archive "$BASE" judges | tar -x -C "$outside"
    - '"$outside/judges/$JUDGE" > "$outside/verdict"'
    # GitLab uploads only from the checkout, so whatever the merge request has put there goes first.
    - rm -rf .verdicts
    - mkdir .verdicts
    - mv "$outside/verdict" ".verdicts/$JUDGE.json"
  artifacts:
    paths: [".verdicts/$JUDGE.json"]

gate:
  stage: gate
  image: golang:1.26
  # The report names a judge that has failed.
  when: always
  variables:
    # The job starts with none of the merge request's files, so the only verdicts are those that the judges' jobs left.
    GIT_STRATEGY: clone
    GIT_CHECKOUT: "false"
  before_script:
    - go install github.com/gavel/gavel/cmd/gavel@latest
  script:
    - verdicts="$(mktemp -d)"
    - if [ -d .verdicts ]; then mv .verdicts/* "$verdicts"; fi
    # The job runs nothing from the checkout. It needs it for the changed lines.
    - git checkout --quiet --force "$CI_COMMIT_SHA"
    - git fetch --quiet origin "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - rm -rf gavel.md gavel.sarif
    - >-
      gavel decide --ci --policy code_review --base FETCH_HEAD --judge-files --judges security,tests,style
      --title "$CI_MERGE_REQUEST_TITLE" --summary gavel.md --sarif gavel.sarif "$verdicts"
  artifacts:
    when: always
    expose_as: gavel report
    paths: [gavel.md, gavel.sarif]
