# shellcheck shell=bash
# The wheel goes into $OUT, and the sdist into $OUT/python-sdist. The wheel has the abi3t ABI, so it
# serves free-threaded Python too.
source "$ROOT/ci/lib.sh"

python_tools
rust_target "$TARGET"
rm -rf "$OUT"/driftflake-*.whl "$OUT/python-sdist"

options=(--locked --release --target "$TARGET")
case $TARGET in
*-linux-gnu) options+=(--compatibility manylinux2014) ;;
*-linux-musl) options+=(--compatibility musllinux_1_2) ;;
esac
[[ $TARGET != *-linux-* ]] || export CARGO=$ROOT/ci/cargo-through-zig

maturin build --out "$OUT" "${options[@]}"
[ "$TARGET" != "$HOST_TARGET" ] || maturin sdist --out "$OUT/python-sdist"

if [[ $TARGET == *-linux-gnu ]]; then
    rm -rf "$BUILD/python/wheel"
    python -m zipfile -e "$OUT"/driftflake-*.whl "$BUILD/python/wheel"
    check_glibc "$BUILD"/python/wheel/driftflake/*.so
fi
