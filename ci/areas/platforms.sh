# shellcheck shell=bash
source "$ROOT/ci/lib.sh"

step "the workflow"
if conda_install actionlint actionlint && need shellcheck shellcheck; then
    "$TOOLS/actionlint/bin/actionlint" .github/workflows/*.yml
else
    skip "actionlint"
fi

step "aarch64 Linux, under qemu"
arm=aarch64-unknown-linux-gnu
if rust_target $arm && apt_install qemu-user libc6-arm64-cross && python_tools; then
    unoptimized env TARGET=$arm ci/package cli c
    work=$(scratch aarch64)
    run=(qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$DIST/$arm/c/lib")
    python -m ziglang cc -std=gnu23 -target aarch64-linux-gnu -o "$work/draw" tests/draw/draw.c \
        "-I$DIST/$arm/c/include" "-L$DIST/$arm/c/lib" -ldriftflake
    DRIFTFLAKE_WORKER=1 "${run[@]}" "$work/draw" 100000 >"$work/ids"
    "${run[@]}" "$DIST/$arm/bin/driftflake" next --worker 1 --count 100000 >>"$work/ids"
    [ "$(wc -l <"$work/ids")" -eq 200000 ] || die "the aarch64 programs did not print all their IDs"
    sort -cnu "$work/ids"
    "${run[@]}" "$DIST/$arm/bin/driftflake" next --store "sqlite:$work/ids.db" | grep -x '[0-9]\{19\}'
    # They are too slow to ship.
    rm -r "${DIST:?}/$arm"
else
    skip "the build for aarch64"
fi

for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
    step "clippy for $target"
    if rust_target $target; then
        env "CC_${target//-/_}=$ROOT/ci/no-c" "AR_${target//-/_}=$ROOT/ci/no-c" PYO3_NO_PYTHON=1 \
            cargo clippy --locked --workspace --target $target -- -D warnings
    else
        skip "the type check for $target"
    fi
done
