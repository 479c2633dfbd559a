# Needs the repository variable POTA_FEED_KEY, and the secrets POTA_FEED_SECRET_KEY and its
# POTA_FEED_PASSWORD. With the secret NPM_TOKEN it publishes to npm too.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
env:
  POTA_FEED_URL: ${{ github.server_url }}/${{ github.repository }}/releases/latest/download
  POTA_FEED_KEY: ${{ vars.POTA_FEED_KEY }}
jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: test -n "$POTA_FEED_KEY"
      - run: cargo xtask test
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - name: The tag is the version
        run: ls "target/dist/pota-${GITHUB_REF_NAME#v}-x86_64-linux.tar.gz"
      # Built before the key is at hand, so that no build script sees it.
      - run: cargo build --locked --package xtask
      - env:
          SECRET_KEY: ${{ secrets.POTA_FEED_SECRET_KEY }}
          POTA_FEED_PASSWORD: ${{ secrets.POTA_FEED_PASSWORD }}
        run: target/debug/xtask dist --assemble --secret-key <(printenv SECRET_KEY)
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/dist/*
      - env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
            npm publish ./target/dist/*.tgz
          fi
