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
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Gather the notices of bundled code
        run: |
          rustup default 1.95
          npm ci --omit=dev --prefix coordinator/web
          python deploy/notices.py "$TARGET"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          # Its container fixes the oldest C library that the programs need, whatever the runner is.
          manylinux: "2_28"
          args: --release --out dist
      - name: Build a book with the wheel, outside the checkout
        run: |
          python -m pip install dist/*.whl
          cd "$RUNNER_TEMP"
          tabiya fetch-stockfish
          tabiya build --budget 20 --nodes 1000 --out book
          tabiya-worker --version
      - name: Pack the same programs under the name that cargo-binstall looks for
        run: |
          folder=tabiya-$TARGET
          python -m zipfile --extract dist/*.whl wheel
          mkdir "$folder"
          install -m 755 wheel/*.data/scripts/* "$folder"
          cp -r README.md LICENSE* docs "$folder"
          case $TARGET in
            *windows*) python -m zipfile --create "dist/$folder.zip" "$folder" ;;
            *) tar -czf "dist/$folder.tar.gz" "$folder" ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- * >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
