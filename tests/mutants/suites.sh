#!/usr/bin/env bash
# Usage: suites.sh build|run SUITE ARGUMENT...
# One test at a time, for ci/mutate. Builds are unoptimized, since there is one for each guard.
set -euo pipefail
# shellcheck source=ci/lib.sh
source "$(dirname "$0")/../../ci/lib.sh"
# shellcheck source=ci/frameworks.sh
source "$ROOT/ci/frameworks.sh"

export EXAMPLES=$BUILD/examples RUST_EXAMPLE=$CARGO_TARGET_DIR/debug/examples/ids
export RUST_DRAWER=$CARGO_TARGET_DIR/debug/examples/drawer
export PYTHONPATH=$ROOT/tests MAVEN_OPTS=-XX:TieredStopAtLevel=1
# A broken jar must not take the real one's place in Maven's repository.
JAR_VERSION=$VERSION-mutant

pytest() { "$PYTHON" -m pytest -q -x -p no:cacheprovider "$@"; }

# core NAME, unit NAME, and rust FILE NAME: the tests of the core and the runtime.
build_core() { cargo test --locked -p driftflake-core --tests --no-run; }
run_core() { cargo test --locked -p driftflake-core --tests "$1"; }
build_unit() { cargo test --locked -p driftflake --lib --no-run; }
run_unit() { cargo test --locked -p driftflake --lib "$1"; }
build_rust() { cargo test --locked -p driftflake --test "$1" --no-run; }
run_rust() { cargo test --locked -p driftflake --test "$1" "$2"; }

# campaign PART: it finds a repeat only if its faults fall at the right moments.
build_campaign() {
    build_stores
    cargo build --locked -p driftflake-drawer --example drawer
}
run_campaign() {
    local seed size=(--seconds=20 --faults=40 --ids=1)
    for seed in 1 2 3 4 5 6; do
        { "$PYTHON" -m torture --languages=rust --parts="$1" --seed=$seed "${size[@]}" || true; } |
            { ! grep repeats; } || return
    done
}

# python FILE NAME, and free_threaded FILE NAME. The interpreter finds the package in this tree.
build_python() {
    local built
    built=$(PYO3_BUILD_EXTENSION_MODULE=1 unoptimized build_release driftflake-python)
    cp "$built/libdriftflake_python.so" bindings/python/driftflake/_native.so
}
run_python() { pytest -W error "bindings/python/tests/test_$1.py" -k "${*:2}"; }
build_free_threaded() { PYO3_PYTHON=$FREE_THREADED_PYTHON build_python; }
run_free_threaded() { PYTHON=$FREE_THREADED_PYTHON PYTHONPATH=bindings/python run_python "$@"; }

# stores FILE NAME, languages FILE NAME, and example NAME: the tests in tests/.
build_stores() {
    build_python
    unoptimized ci/package cli
}
run_stores() { pytest "tests/test_$1.py" -k "${*:2}"; }
build_languages() {
    build_stores
    unoptimized ci/package c node java
    cargo build --locked -p driftflake --example ids
}
run_languages() { run_stores "$@"; }
build_example() {
    build_stores
    rm -rf "$EXAMPLES"
    copy_project "examples/$1" "$EXAMPLES/$1"
    if [ "$1" = express ]; then
        unoptimized ci/package node
        install_express "$EXAMPLES/express"
    elif [ -f "examples/$1/pom.xml" ]; then
        build_java
        install_jar
        mvn -B -q -f "$EXAMPLES/$1" -DdriftflakeVersion="$JAR_VERSION" -Dmaven.test.skip=true package
    fi
}
run_example() { run_stores frameworks "${2:-rolling_deploy and $1}"; }

# c NAME: GoogleTest's tests, or the program that forks.
build_c() {
    unoptimized ci/package c
    cmake -S ffi-c/tests -B "$BUILD/c-tests" -DCMAKE_PREFIX_PATH="$DIST/c"
    cmake --build "$BUILD/c-tests" --parallel 2 --target tests fork
}
run_c() {
    export DRIFTFLAKE_STATE_DIR=$XDG_STATE_HOME/c
    if [ "$1" = fork ]; then "$BUILD/c-tests/fork"; else "$BUILD/c-tests/tests" --gtest_filter="$1"; fi
}

# node FILE NAME
build_node() {
    unoptimized ci/package node
    rm -rf "$BUILD/node"
    npm install --ignore-scripts --offline --prefix "$BUILD/node" "$DIST/driftflake-$VERSION.tgz"
    cp -R bindings/node/test "$BUILD/node"
    cp testdata/values.tsv "$BUILD/node/test"
}
run_node() {
    node_tools
    cd "$BUILD/node" && node --test --test-name-pattern="${*:2}" "test/$1.test.mjs"
}

# java CLASS#METHOD
build_java() { unoptimized ci/package java; }
run_java() {
    mvn -B -q -f bindings/java -Dtested="$DIST/driftflake-$VERSION.jar" -Dtest="$1" test
}

"$1_$2" "${@:3}"
