name: toolchains
description: The toolchains that the packages need

runs:
  using: composite
  steps:
    - uses: dtolnay/rust-toolchain@stable
      with: { components: "clippy, rustfmt" }
    - uses: actions/setup-python@v6
      with: { python-version: "3.15" }
    - uses: actions/setup-node@v6
      with: { node-version: 26 }
    - uses: actions/setup-java@v5
      with: { distribution: temurin, java-version: 25 }
    - uses: stCarolas/setup-maven@v5
      with: { maven-version: 3.10.3 }
    - run: python -m pip install "cmake==4.4.*"
      shell: bash
