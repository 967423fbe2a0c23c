# Builds a wheel and a binary for each system, and the source distribution. For a tag, they are attached to a draft
# release. Nothing is sent to a package index.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # On Linux this runs in a container with an old C library, so that what it builds runs on most systems.
      - name: Build the wheel, and on Linux the binary
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          before-script-linux: cargo build --release --locked --target ${{ matrix.target }}
          args: --release --out wheels
      - name: Build the binary
        if: runner.os != 'Linux'
        run: cargo +1.95 build --release --locked --target "$TARGET"

      - name: Run a quest with each
        run: |
          python -m pip install --no-index wheels/*.whl
          for reins in "target/$TARGET/release/reins" reins; do
            log="$RUNNER_TEMP/$RANDOM.db"
            "$reins" loop --session "$log" --out "$log.jsonl" --model answers:examples/contacts/answers.jsonl
            "$reins" verify --session "$log" --out "$log.jsonl"
          done
      - name: Test the module
        run: |
          python -m pip install --requirement python/tests/requirements.txt
          python -m pytest

      - name: Pack
        run: |
          mkdir dist "reins-$TARGET"
          cp wheels/*.whl dist
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/reins.exe" LICENSE "reins-$TARGET"
            7z a "dist/reins-$TARGET.zip" "reins-$TARGET"
          else
            cp "target/$TARGET/release/reins" LICENSE "reins-$TARGET"
            tar -czf "dist/reins-$TARGET.tar.gz" "reins-$TARGET"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          rust-toolchain: "1.95"
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [ ! -f "tangeul-${GITHUB_REF_NAME#v}.tar.gz" ]; then
            echo "The tag $GITHUB_REF_NAME is not the package's version." >&2
            exit 1
          fi
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* ../SHA256SUMS
