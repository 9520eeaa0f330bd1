# shellcheck shell=bash
# What ci/test, ci/package and the benchmarks share: paths, and installing tools that are missing.
# Tools go into .tools/, except for Debian packages and Rust targets.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=$ROOT/.tools
BUILD=$ROOT/build
DIST=$ROOT/dist
VERSION=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$ROOT/Cargo.toml")
HOST_TARGET=$(rustc -vV | sed -n 's/^host: //p')
# The Rust target to package for. Packages for another machine go into dist/<target>/.
TARGET=${TARGET:-$HOST_TARGET}
if [ "$TARGET" = "$HOST_TARGET" ]; then OUT=$DIST; else OUT=$DIST/$TARGET; fi
OLDEST_GLIBC=2.17

export ROOT TOOLS BUILD DIST VERSION HOST_TARGET TARGET OUT OLDEST_GLIBC
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
mkdir -p "$TOOLS" "$BUILD"

step() { printf '\n== %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

# skip CHECK: reports a check whose tool could not be installed. In CI that is a failure.
skip() {
    [ -z "${CI:-}" ] || die "cannot run in CI: $*"
    printf 'SKIPPED: %s\n' "$*" | tee -a "$BUILD/skipped" >&2
}

# scratch NAME: prints a new, empty directory outside the checkout, which ci/test removes.
scratch() { mktemp -d "${SCRATCH:-${TMPDIR:-/tmp}}/$1.XXXXXX"; }

# apt_install PACKAGE...: installs the Debian packages that are missing.
apt_install() {
    local package missing=() root=()
    has dpkg-query || return 1
    for package in "$@"; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || root=(sudo -n)
    local apt=("${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need COMMAND PACKAGE...: makes sure of a command, from Debian's packages if it is missing.
need() { has "$1" || apt_install "${@:2}"; }

# conda_install NAME SPEC...: makes the conda-forge environment $TOOLS/NAME, once.
conda_install() {
    local prefix=$TOOLS/$1
    [ "$(cat "$prefix/.specs" 2>/dev/null)" != "${*:2}" ] || return 0
    has micromamba || return 1
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2 &&
        echo "${*:2}" >"$prefix/.specs"
}

# make_venv DIR REQUIREMENTS [PYTHON]: makes a virtual environment, unless it is up to date.
make_venv() {
    ! cmp -s "$2" "$1/.requirements" || return 0
    "${3:-python3}" -m venv --clear "$1" && "$(venv_bin "$1")/python" -m pip install -q -r "$2" >&2 &&
        cp "$2" "$1/.requirements"
}

venv_bin() { if [ -d "$1/Scripts" ]; then echo "$1/Scripts"; else echo "$1/bin"; fi; }

# venv_with_wheel NAME REQUIREMENTS: prints an interpreter that has those and the wheel in dist/.
venv_with_wheel() {
    local interpreter
    make_venv "$TOOLS/$1" "$2" || return
    interpreter=$(venv_bin "$TOOLS/$1")/python
    "$interpreter" -m pip install -q --force-reinstall --no-index "$DIST"/driftflake-*.whl >&2 &&
        echo "$interpreter"
}

# python_tools: puts the tools of ci/requirements.txt on the PATH.
python_tools() {
    make_venv "$TOOLS/venv" "$ROOT/ci/requirements.txt" || return
    PATH=$(venv_bin "$TOOLS/venv"):$PATH
}

# free_threaded_python: sets FREE_THREADED_PYTHON to an interpreter that can run the package's tests.
free_threaded_python() {
    export FREE_THREADED_PYTHON=$TOOLS/free-threaded/bin/python
    conda_install python-3.14t python-freethreading=3.14 pip &&
        make_venv "$TOOLS/free-threaded" "$ROOT/bindings/python/tests/requirements.txt" \
            "$TOOLS/python-3.14t/bin/python"
}

# node_tools: puts Node.js, npm and the tools of package.json on the PATH.
node_tools() {
    if ! has npm; then
        conda_install node nodejs=26 || return
        PATH=$TOOLS/node/bin:$PATH
    fi
    if ! cmp -s "$ROOT/package-lock.json" "$ROOT/node_modules/.installed"; then
        (cd "$ROOT" && npm ci --ignore-scripts --loglevel=warn >&2) || return
        cp "$ROOT/package-lock.json" "$ROOT/node_modules/.installed"
    fi
    PATH=$ROOT/node_modules/.bin:$PATH
}

# rust_target TARGET: makes sure of a target's standard library.
rust_target() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1" >&2
}

# build_release PACKAGE [CARGO_ARGUMENT...]: builds a crate for $TARGET, and prints the directory of
# the results. Linux builds link through zig, so that they need no glibc newer than $OLDEST_GLIBC.
build_release() {
    local build=(cargo build --target "$TARGET")
    rust_target "$TARGET" || return
    if [[ $TARGET == *-linux-* ]]; then
        python_tools || return
        build=(cargo zigbuild --target "${TARGET/%-gnu/-gnu.$OLDEST_GLIBC}")
    fi
    # musl links statically by default, which rules out shared libraries.
    if [[ $TARGET == *-musl && $1 != driftflake-cli ]]; then
        build=(env RUSTFLAGS="-C target-feature=-crt-static" "${build[@]}")
    fi
    (cd "$ROOT" && "${build[@]}" --locked --release -p "$@" >&2) || return
    echo "$CARGO_TARGET_DIR/$TARGET/release"
}

# unoptimized COMMAND...: for a check that only shows a way of building to work. Such builds take a
# fraction of the time, and share their compiled dependencies.
unoptimized() {
    CARGO_TARGET_DIR=$CARGO_TARGET_DIR/unoptimized CARGO_PROFILE_RELEASE_OPT_LEVEL=0 \
        CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 "$@"
}

# check_glibc FILE...: fails if a Linux binary needs a symbol newer than $OLDEST_GLIBC.
check_glibc() {
    local file newest
    for file in "$@"; do
        newest=$(readelf -VW "$file" | grep -o 'GLIBC_[0-9.]*' | cut -d_ -f2 | sort -V | tail -n 1)
        [ -n "$newest" ] || die "$file names no glibc version"
        [ "$(printf '%s\n' "$newest" "$OLDEST_GLIBC" | sort -V | tail -n 1)" = "$OLDEST_GLIBC" ] ||
            die "$file needs glibc $newest"
    done
}

# git_url: prints a file:// URL of a repository that holds the working tree as it is now.
git_url() {
    local copy
    copy=$(scratch repository)
    (cd "$ROOT" && git ls-files -co --exclude-standard -z |
        tar --null --ignore-failed-read -T - -cf -) | tar -C "$copy" -xf -
    git -C "$copy" init -q -b main
    git -C "$copy" add -A
    git -C "$copy" -c user.name=ci -c user.email=ci@example.invalid commit -q -m "Working tree"
    echo "file://$copy"
}

# doc_snippets PAGE LANGUAGE EXTENSION: writes each fenced block of that language on a page to a
# file of its own, and prints the files' paths. It fails if there is none.
doc_snippets() {
    awk -v fence='```'"$2" -v prefix="$(scratch snippets)/snippet" -v extension="$3" '
        $0 == fence { file = prefix (++count) "." extension; print file; next }
        /^```/ { file = "" }
        file { print > file }
        END { exit count == 0 }' "$1"
}
