# shellcheck shell=bash
source "$ROOT/ci/lib.sh"

step "the core builds for a processor with no 64-bit atomics"
# Not every toolchain ships this target's library, so it is built from source, which is unstable.
if [ -d "$(rustc --print sysroot)/lib/rustlib/src" ] || rustup component add rust-src; then
    RUSTC_BOOTSTRAP=1 cargo build -Zbuild-std=core --locked --profile firmware \
        -p driftflake-firmware --target thumbv6m-none-eabi
else
    skip "the build for thumbv6m-none-eabi"
fi

step "the no_std example resumes from its mark"
cargo build --locked --profile firmware -p driftflake-firmware
work=$(scratch firmware)
cc -std=c23 -Wall -Wextra -Werror -o "$work/board" examples/firmware/board.c \
    "$CARGO_TARGET_DIR/firmware/libdriftflake_firmware.a"
for _ in 1 2 3; do "$work/board" "$work/flash" 1 200000; done >"$work/ids"
[ "$(wc -l <"$work/ids")" -eq 600000 ] || die "the board did not send all its IDs"
sort -cnu "$work/ids"

step "its panic handler runs"
status=0
"$work/board" "$work/flash" 64 1 || status=$?
[ $status = 3 ] || die "a worker that does not fit gave status $status"
