# shellcheck shell=bash
# The C and C++ package: headers, libraries, and files for pkg-config and CMake, in $OUT/c.
source "$ROOT/ci/lib.sh"

has cmake || die "the C package needs CMake 4.4"
built=$(build_release driftflake-c)

tree=$BUILD/c-$TARGET
rm -rf "$tree" "$OUT/c"
options=(-DDRIFTFLAKE_PREBUILT_DIR="$built")
case $TARGET in
aarch64-apple-*) options+=(-DCMAKE_OSX_ARCHITECTURES=arm64) ;;
x86_64-apple-*) options+=(-DCMAKE_OSX_ARCHITECTURES=x86_64) ;;
esac
cmake -S "$ROOT" -B "$tree" "${options[@]}" >/dev/null
cmake --build "$tree" --config Release
cmake --install "$tree" --config Release --prefix "$OUT/c" >/dev/null

[[ $TARGET != *-linux-gnu ]] || check_glibc "$OUT/c/lib/libdriftflake.so"
