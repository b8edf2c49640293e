# Copy this file into your project, include it, and extend the jobs that you want:
#
#   include: { local: gpubench.yml }
#   performance: { extends: .gpubench-gate }
#
# The runners need gpubench installed. A spec is code, so never run a fork's pipeline on them.

variables:
  GPUBENCH_SPECS: specs
  # Further flags, separated by spaces: of `run` and `baseline update`, of `check`, and of `diff`.
  GPUBENCH_FLAGS: ""
  GPUBENCH_CHECK_FLAGS: ""
  GPUBENCH_DIFF_FLAGS: ""

.gpubench-reports:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
    # A merge request's reports are shown against those of its target.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  artifacts:
    when: always
    paths: [gpubench-out/]
    reports:
      junit: gpubench-out/junit.xml
      metrics: gpubench-out/metrics.txt

# Needs nvcc, but no GPU.
.gpubench-check:
  rules: !reference [.gpubench-reports, rules]
  script:
    - gpubench check $GPUBENCH_SPECS $GPUBENCH_CHECK_FLAGS

# Names the kernels that a change touches, and applies the resource gates. Needs nvcc, but no GPU.
.gpubench-diff:
  rules: !reference [.gpubench-reports, rules]
  variables:
    GIT_DEPTH: "0"
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD^}}
    - gpubench diff $GPUBENCH_SPECS $GPUBENCH_DIFF_FLAGS --against "$base" --report markdown=gpubench-out/diff.md
  artifacts:
    when: always
    expose_as: Machine code
    paths: [gpubench-out/diff.md]

# For Python benchmarks, extend this too. GPUBENCH_WHEEL is the path or URL of gpubench's wheel. With
# an editable install, a paired run can import each revision's own package.
.gpubench-python:
  before_script:
    - python3 -m venv --system-site-packages .venv
    - . .venv/bin/activate
    - pip install "${GPUBENCH_WHEEL:?}" --editable .

# Against the stored baselines or, with GPUBENCH_PAIRED set, beside the merge base; on the default
# branch, beside the commit before.
.gpubench-gate:
  extends: .gpubench-reports
  tags: [gpu]
  variables:
    GIT_DEPTH: "0"
  script:
    # A merged-results pipeline has the target's tip in it, and only it sets the first of these.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD^}}
    - >-
      gpubench run $GPUBENCH_SPECS $GPUBENCH_FLAGS --ci ${GPUBENCH_PAIRED:+--against "$base"}
      --out gpubench-out/results.json --report html=gpubench-out/report.html
      --report junit=gpubench-out/junit.xml --report openmetrics=gpubench-out/metrics.txt

# The gate over several runners, with .gpubench-verdict to follow it.
.gpubench-shards:
  rules: !reference [.gpubench-reports, rules]
  tags: [gpu]
  parallel: 3
  variables:
    GIT_DEPTH: "0"
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD^}}
    - >-
      gpubench run $GPUBENCH_SPECS $GPUBENCH_FLAGS --ci ${GPUBENCH_PAIRED:+--against "$base"}
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "gpubench-shards/$CI_NODE_INDEX.json"
  # The verdict decides, and fails if a shard left no results.
  allow_failure: true
  artifacts:
    when: always
    paths: [gpubench-shards/]

.gpubench-verdict:
  extends: .gpubench-reports
  stage: .post
  script:
    - >-
      gpubench report gpubench-shards --out gpubench-out/results.json
      --report html=gpubench-out/report.html --report junit=gpubench-out/junit.xml
      --report openmetrics=gpubench-out/metrics.txt

# Proposes new baselines in a merge request. GPUBENCH_PUSH_URL is a masked variable: the project's
# address, with a token that may write to the repository.
.gpubench-update:
  tags: [gpu]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true
  script:
    - gpubench baseline update $GPUBENCH_SPECS $GPUBENCH_FLAGS
    - git add baselines
    - if git diff --cached --quiet; then exit 0; fi
    - git -c user.name=gpubench -c user.email="$GITLAB_USER_EMAIL" commit -m "Update the baselines"
    - git push -o merge_request.create "$GPUBENCH_PUSH_URL" "HEAD:refs/heads/baselines-$CI_PIPELINE_ID"
