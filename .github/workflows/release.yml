name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container fixes the oldest C library that the binaries need, whatever the runner is.
          - { os: ubuntu-latest, container: "rust:1.95-bookworm", name: linux-x86_64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64, ending: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: cargo build --release --locked --package tabiya --package tabiya-worker
      - name: Run and pack the binaries
        env:
          FOLDER: tabiya-${{ matrix.name }}
          ENDING: ${{ matrix.ending }}
        run: |
          target/release/tabiya ingest tests/fixtures/store/games.pgn
          mkdir "$FOLDER"
          cp -r "target/release/tabiya$ENDING" "target/release/tabiya-worker$ENDING" README.md LICENSE docs "$FOLDER"
          tar -czf "$FOLDER.tar.gz" "$FOLDER"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
