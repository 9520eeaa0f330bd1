name: ci

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    # Some tests mount file systems, and make network namespaces.
    container: { image: "gcc:16-bookworm", options: --privileged }
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/toolchains
      - uses: actions/setup-go@v6
        with: { go-version: "1.27", cache: false }
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/test

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/toolchains
      - run: rustup target add "$TARGET"
      - run: cargo test --locked --target "$TARGET" -p driftflake-core -p driftflake
      - run: ci/package
      - run: ci/try-packages
      # An archive keeps the links and modes that an artifact would lose.
      - run: |
          source ci/lib.sh
          tar -C "$OUT" -czf "driftflake-$TARGET.tar.gz" .
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: driftflake-*.tar.gz

  merge:
    needs: package
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/toolchains
      - uses: actions/download-artifact@v8
        with: { path: build/archives, merge-multiple: true }
      - name: Put every platform's binaries into one npm tarball and one jar
        run: |
          for archive in build/archives/*.tar.gz; do
            target=$(basename "$archive" .tar.gz)
            mkdir -p "dist/${target#driftflake-}"
            tar -C "dist/${target#driftflake-}" -xzf "$archive"
          done
          ci/package node java
          mkdir -p build/release/python
          find dist \( -name '*.whl' -o -path '*x86_64-unknown-linux-gnu/python-sdist/*' \) \
            -exec cp {} build/release/python \;
          cp build/archives/* dist/driftflake-*.{tgz,jar} dist/java/*.{jar,pom} build/release
      - uses: actions/upload-artifact@v7
        with: { name: release, path: build/release }

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, merge]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/toolchains
      - name: Check that the tag is the version
        run: |
          source ci/lib.sh
          [ "v$VERSION" = "$GITHUB_REF_NAME" ]
      - uses: actions/download-artifact@v8
        with: { name: release, path: build/release }
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: build/release/python }
      - run: npm publish ./build/release/driftflake-*.tgz --access public --provenance
      - run: cargo publish --locked -p driftflake-core -p driftflake -p driftflake-features -p driftflake-cli
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          server-id: release
          server-username: MAVEN_USERNAME
          server-password: MAVEN_PASSWORD
      - name: Deploy the jar to the repository that MAVEN_REPOSITORY names
        run: |
          base=build/release/driftflake-${GITHUB_REF_NAME#v}
          mvn -B deploy:deploy-file -DrepositoryId=release -Durl="$MAVEN_REPOSITORY" \
            -Dfile="$base.jar" -DpomFile="$base.pom" \
            -Dsources="$base-sources.jar" -Djavadoc="$base-javadoc.jar"
        env:
          MAVEN_REPOSITORY: ${{ vars.MAVEN_REPOSITORY }}
          MAVEN_USERNAME: ${{ secrets.MAVEN_USERNAME }}
          MAVEN_PASSWORD: ${{ secrets.MAVEN_PASSWORD }}
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md build/release/driftflake-*
        env:
          GH_TOKEN: ${{ github.token }}
