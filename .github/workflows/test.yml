# Not yet run: so far the tests have run only on Linux, through .ci/run.
name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  # The two suites that need only Node and git, on each system.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # The migration tests build older releases from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm test
      # `npm run test:long` sets the variable in a way that Windows's shell does not read.
      - run: npx vitest run
        env:
          SUITE: long
  # Every check. It fails if a test is skipped that this machine could run.
  all:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: .ci/run
