# Gates each pull request. Copy it to .github/workflows/.
name: Performance

on: pull_request

permissions:
  contents: read

jobs:
  # Needs nvcc and gpubench, but no GPU: it catches a spec that broke, or a register spill.
  check:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - run: gpubench check specs

  gate:
    # A spec is code. This keeps an honest fork off the runner, but a fork can edit this file: also
    # require approval for outside contributors, in the repository's Actions settings.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./.github/actions/gpubench
        with:
          specs: specs
          # With `merge-base` both sides run in turn, and no baseline is needed.
          against: ""
