# The gate and the Code Quality report. Add these jobs to .gitlab-ci.yml.
.reviewer:
  image: python:3.12
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

reviewer:
  extends: .reviewer
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the clone must hold the merge base
  before_script:
    - pip install --quiet git+https://github.com/OWNER/reviewer@v1
  script:
    - base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
    # With merged results, the checkout is a merge and not the branch's head.
    - head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
    - reviewer diff --base "$base" --head "$head" --fail-on never --format gitlab --output gl-code-quality-report.json
    # This one reads the first one's cache. It prints the findings, and is the gate.
    - reviewer diff --base "$base" --head "$head"

# GitLab shows a report only beside one of the target branch. Ours holds just what is new, so that one is empty.
reviewer-target:
  extends: .reviewer
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > gl-code-quality-report.json
