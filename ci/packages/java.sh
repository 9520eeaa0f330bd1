# shellcheck shell=bash
# The jar, with its sources, Javadoc, POM and bare native library under java/.
#
# To get one jar for several platforms, put what this script made for each of the others under
# dist/<target>/, where a cross build leaves it, and run it again: it takes in their libraries.
source "$ROOT/ci/lib.sh"

if ! { has javac && has mvn; }; then
    die "the jar needs JDK 25 and Maven 3.10"
fi

case $TARGET in
    *-windows-*) library=driftflake_jni.dll ;;
    *-apple-*) library=libdriftflake_jni.dylib ;;
    *) library=libdriftflake_jni.so ;;
esac
release=$(build_release driftflake-jni)
[[ $TARGET != *-linux-gnu ]] || check_glibc "$release/$library"

project=$ROOT/bindings/java
# The version in this name keeps what an older release left behind out of the jar.
native=java/native-$VERSION
rm -rf "$OUT/java" "$OUT"/driftflake-*.jar "$BUILD/java/native" "$project/target"
mkdir -p "$OUT/$native" "$BUILD/java/native"
cp "$release/$library" "$OUT/$native/"

cp -R "$OUT/$native" "$BUILD/java/native/$TARGET"
for other in "$OUT"/*/; do
    target=$(basename "$other")
    if [ -d "$other/$native" ] && [ "$target" != "$TARGET" ]; then
        cp -R "$other/$native" "$BUILD/java/native/$target"
    fi
done

mvn -B -q -f "$project/pom.xml" -Dmaven.test.skip=true package >&2
built=$project/target/driftflake-$VERSION
[ -f "$built.jar" ] || die "bindings/java/pom.xml must have the version $VERSION"
cp "$built.jar" "$OUT/"
cp "$built-sources.jar" "$built-javadoc.jar" "$OUT/java/"
cp "$project/pom.xml" "$OUT/java/driftflake-$VERSION.pom"
