name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: bash .ci/run
      - run: npm run test:release
      - name: Build
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          npm run release -- --base-url "$home/releases/download" --homepage "$home"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0

  try:
    needs: build
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - name: Install, and find a lesson by meaning alone
        run: |
          sh "release/$GITHUB_REF_NAME/install.sh" --base-url "file://$PWD/release" --prefix "$RUNNER_TEMP"
          export PATH="$RUNNER_TEMP/bin:$PATH"
          git init --quiet project
          cd project
          rutter init
          rutter service start
          echo '{"gist":"The car will not start on cold mornings","content":"Replace the battery."}' | rutter memory import -
          rutter memory search "automobile engine dead during winter" | grep "cold mornings"
          rutter demo

  publish:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: release
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" "release/$GITHUB_REF_NAME"/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
