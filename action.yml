name: Recipe reviewer
description: Reviews pull requests to Python ML repositories, and fails on new errors.
branding:
  icon: check-circle
  color: green

inputs:
  github-token:
    description: "Fetches the commits and posts the comments. It needs `contents: read` and `pull-requests: write`."
    default: ${{ github.token }}
  config:
    description: A settings file to use in place of the base branch's.
  report-format:
    description: "The format of the file that the `report` output names: `json`, `sarif`, `html` or `markdown`."
    default: json
  anthropic-api-key:
    description: Switches the model on.
  anthropic-base-url:
    description: Another endpoint for the model.
  provider:
    description: "`bedrock`, `vertex` or `foundry` switches the model on, with that cloud's variables from `env`."
  token-ceiling:
    description: The most model tokens that one run may spend.
  sandbox:
    description: Install bubblewrap with sudo, so that hooks and the model can run code in a sandbox.
    default: "false"
  sandbox-python:
    description: The Python or virtual environment that the sandbox runs code with.
  python:
    description: Python 3.11 or later.
    default: python3
  install:
    description: "`false` if that Python already has reviewer installed, as on a runner with no network."
    default: "true"
  cache:
    description: Keep the analysis cache between runs.
    default: "true"

outputs:
  passed:
    description: Whether the gate passed.
    value: ${{ steps.review.outputs.passed }}
  complete:
    description: Whether everything that should have been checked was.
    value: ${{ steps.review.outputs.complete }}
  errors:
    description: The number of new errors.
    value: ${{ steps.review.outputs.errors }}
  warnings:
    description: The number of new warnings.
    value: ${{ steps.review.outputs.warnings }}
  notes:
    description: The number of new notes.
    value: ${{ steps.review.outputs.notes }}
  commit:
    description: The commit that was reviewed.
    value: ${{ steps.review.outputs.commit }}
  report:
    description: The path of the report file.
    value: ${{ steps.review.outputs.report }}

runs:
  using: composite
  steps:
    # Python always runs with -I. Without it, a pip.py or reviewer/ in the checkout would be imported.
    - name: Install reviewer
      id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        INSTALL: ${{ inputs.install }}
        MODEL: ${{ inputs.anthropic-api-key != '' || inputs.provider != '' }}
        PROVIDER: ${{ inputs.provider }}
      run: |
        if [ "$INSTALL" != false ]; then
          if ! "$PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "::error title=reviewer::Python 3.11 or later is needed; run actions/setup-python first."
            exit 2
          fi
          # A build starts Python without -I.
          unset PYTHONPATH
          pins=(--only-binary :all: --requirement "$GITHUB_ACTION_PATH/requirements.txt")
          if [ "$MODEL" = true ]; then
            pins+=(--requirement "$GITHUB_ACTION_PATH/requirements-model.txt")
          fi
          if [ "$PROVIDER" = bedrock ] || [ "$PROVIDER" = vertex ]; then
            pins+=(--requirement "$GITHUB_ACTION_PATH/requirements-clouds.txt")
          fi
          venv="$RUNNER_TEMP/reviewer-venv"
          uv="$RUNNER_TEMP/reviewer-uv"
          pip=(-I -m pip install --quiet --disable-pip-version-check)

          install_with() {
            "$@" "${pins[@]}" && "$@" --no-deps --no-build-isolation "$GITHUB_ACTION_PATH"
          }
          # uv reads none of pip's settings, so it would go round a mirror. --no-config ignores the checkout's uv.toml.
          install_with_uv() {
            settings=$("$PYTHON" -I -m pip config list) &&
              ! grep -qE '(no-index|index-url|find-links|proxy)=' <<< "$settings" &&
              "$PYTHON" "${pip[@]}" --root-user-action ignore --only-binary :all: --upgrade --target "$uv" uv==0.13.8 &&
              "$PYTHON" -I -m venv --without-pip "$venv" &&
              install_with "$uv/bin/uv" pip install --quiet --no-config --no-cache --python "$venv"
          }
          if ! install_with_uv; then
            echo "Installing with pip, which is slower."
            "$PYTHON" -I -m venv "$venv"
            install_with "$venv/bin/python" "${pip[@]}"
          fi
          PYTHON="$venv/bin/python"
        fi
        echo "python=$PYTHON" >> "$GITHUB_OUTPUT"

    - name: Set up the sandbox
      if: inputs.sandbox == 'true'
      # Without it the review still runs, and lists what it could not do.
      continue-on-error: true
      shell: bash
      run: |
        if ! command -v bwrap > /dev/null; then
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
        fi
        # Ubuntu 24.04 lets only programs with an AppArmor profile create user namespaces.
        if ! bwrap --unshare-all --ro-bind / / true 2> /dev/null; then
          printf 'abi <abi/4.0>,\nprofile reviewer-bwrap /usr/bin/bwrap flags=(unconfined) {\n  userns,\n}\n' |
            sudo apparmor_parser --replace
        fi

    - name: Restore the cache
      if: inputs.cache == 'true'
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/reviewer-cache
        key: reviewer-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: reviewer-${{ runner.os }}-

    - name: Review
      id: review
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        CONFIG: ${{ inputs.config }}
        FORMAT: ${{ inputs.report-format }}
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        ANTHROPIC_BASE_URL: ${{ inputs.anthropic-base-url }}
        PROVIDER: ${{ inputs.provider }}
        TOKEN_CEILING: ${{ inputs.token-ceiling }}
        SANDBOX_PYTHON: ${{ inputs.sandbox-python }}
        REVIEWER_CACHE_DIR: ${{ runner.temp }}/reviewer-cache
      run: |
        exec "$PYTHON" -I -m reviewer github --format "$FORMAT" --output "$RUNNER_TEMP/reviewer-report.$FORMAT" \
          ${CONFIG:+--config "$CONFIG"} ${ANTHROPIC_API_KEY:+--ai} ${PROVIDER:+--ai --provider "$PROVIDER"} \
          ${TOKEN_CEILING:+--token-ceiling "$TOKEN_CEILING"} ${SANDBOX_PYTHON:+--sandbox-python "$SANDBOX_PYTHON"}

    # Other events run in the default branch's scope, where a cache made from a stranger's code would reach every run.
    - name: Save the cache
      if: >-
        !cancelled() && inputs.cache == 'true' && steps.review.outputs.commit != ''
        && (github.event_name == 'pull_request' || github.event_name == 'push')
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/reviewer-cache
        key: reviewer-${{ runner.os }}-${{ github.run_id }}-${{ github.run_attempt }}
