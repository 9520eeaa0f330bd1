# shellcheck shell=bash
# The npm tarball, and the addon by itself in node/.
#
# The tarball also takes in each addon of this version that lies in a folder <target>/node/ below
# it. So to merge platforms, put what they built in dist/<target>/ and package for this machine last.
source "$ROOT/ci/lib.sh"

node_tools || die "the npm package needs Node.js 26 or later, with npm"
[ "$(node -p 'require("./package.json").version')" = "$VERSION" ] ||
    die "package.json must have the version of Cargo.toml, $VERSION"

case $TARGET in
*-windows-*) library=driftflake_node.dll ;;
*-apple-*) library=libdriftflake_node.dylib ;;
*) library=libdriftflake_node.so ;;
esac
library=$(build_release driftflake-node)/$library
[[ $TARGET != *-linux-gnu ]] || check_glibc "$library"
mkdir -p "$OUT/node"
cp "$library" "$OUT/node/driftflake-$VERSION-$TARGET.node"

rm -rf bindings/node/lib
npm run --silent build:js >&2

stage=$BUILD/npm
rm -rf "$stage"
mkdir -p "$stage/bindings/node/native"
shopt -s nullglob
for addon in "$OUT"/{*/,}node/"driftflake-$VERSION"-*.node; do
    cp "$addon" "$stage/bindings/node/native/${addon##*/"driftflake-$VERSION"-}"
done
cp -R bindings/node/lib "$stage/bindings/node"
cp package.json LICENSE-APACHE LICENSE-MIT "$stage"
cp docs/node.md "$stage/README.md"

cd "$stage" || exit
# These serve only an install from a git URL.
npm pkg delete scripts devDependencies
npm pack --loglevel=warn --pack-destination "$OUT" >&2
