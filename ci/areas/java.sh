# shellcheck shell=bash
# Lints all Java code, then tests the jar in dist/.
source "$ROOT/ci/lib.sh"

FORMATTER_VERSION=2.0.0

if ! { has javac && has mvn; }; then
    skip "java: a JDK and Maven"
    exit 0
fi

step "java: format"
formatter=$TOOLS/google-java-format-$FORMATTER_VERSION-all-deps.jar
[ -f "$formatter" ] || mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy \
    -Dartifact="com.google.googlejavaformat:google-java-format:$FORMATTER_VERSION:jar:all-deps" \
    -DoutputDirectory="$TOOLS"
git ls-files -coz --exclude-standard '*.java' |
    xargs -0 java -jar "$formatter" --dry-run --set-exit-if-changed ||
    die "format the files above with: java -jar $formatter --replace FILE..."

ci/package java
work=$(scratch java)
cd "$work" || exit
jars=("$DIST"/driftflake-*.jar)
[ ${#jars[@]} = 1 ] || die "dist/ must have exactly one jar"
jar=$work/driftflake.jar
cp "${jars[0]}" "$jar"
if [[ $TARGET == *-linux-* ]]; then
    readelf -d "$DIST"/java/native-*/*.so | grep NODELETE >/dev/null || die "the library can be unloaded"
fi

java=(java --enable-native-access=ALL-UNNAMED)

step "java: compile the example, the docs' snippets, the tests and the benchmarks"
mkdir snippets
snippets=$(doc_snippets "$ROOT/docs/java.md" java java)
for snippet in $snippets; do
    name=$(basename "$snippet" .java)
    {
        echo "import io.github.driftflake.*; import java.time.*; import java.util.*;"
        echo "class $name { public static void main(String[] arguments) throws Exception {"
        cat "$snippet"
        echo "}}"
    } >"snippets/$name.java"
done
javac -Xlint:all -Werror -cp "$jar" -d classes "$ROOT/examples/java/Example.java" snippets/*
tests=(mvn -B -ntp -f "$ROOT/bindings/java/pom.xml" -Dtested="$jar")
"${tests[@]}" -q test-compile
mvn -B -q -f "$ROOT/bench/java/pom.xml" -Ddriftflake.jar="$jar" compile

# run_example COMMAND...: it must print an ID first, with no warning from the JVM before it.
run_example() {
    "$@" >output 2>&1 || die "the example failed: $(cat output)"
    head -n 1 output | grep -Ex '[0-9]{19}' || die "the example printed: $(cat output)"
}

step "java: the tests"
"${tests[@]}" surefire:test 2>&1 | tee junit.log
# -Xcheck:jni only prints most of what it finds.
if grep -E 'WARNING in native method|WARNING: JNI|Warning: Calling other JNI' junit.log; then
    die "-Xcheck:jni found a fault"
fi

step "java: the example, on the class path and the module path"
# Without -Xrs, the check reports each signal that the caller ignores, as nohup does.
run_example "${java[@]}" -Xcheck:jni -Xrs -cp "$jar:classes" Example
run_example java --enable-native-access=io.github.driftflake -Xcheck:jni -Xrs \
    -p "$jar" --add-modules io.github.driftflake -cp classes Example

step "java: the docs' snippets"
for snippet in $snippets; do
    DRIFTFLAKE_WORKER=1 "${java[@]}" -ea -cp "$jar:classes" "$(basename "$snippet" .java)"
done

step "java: inside an application's own jar"
cp -R classes fat
(cd fat && jar -xf "$jar" io)
jar -cfe fat.jar Example -C fat .
run_example "${java[@]}" -jar fat.jar

step "java: a temporary directory that is noexec or read-only"
mkdir locked
# with_locked MOUNT_OPTION COMMAND...: the mount is private to that command.
with_locked() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --map-root-user --mount sh -c 'mount -t tmpfs -o "$0" none locked && exec "$@"' "$@"
}
if with_locked ro true; then
    example=("${java[@]}" -Djava.io.tmpdir="$work/locked" -jar)
    for option in noexec ro; do
        if with_locked $option "${example[@]}" fat.jar 2>error; then die "it loaded from a $option mount"; fi
        grep -E "$work/locked.*-Ddriftflake.tmpdir" error || die "an unclear error: $(cat error)"
        run_example with_locked $option "${example[@]}" -Ddriftflake.tmpdir=. fat.jar
    done
    library=("$DIST"/java/native-*/*)
    run_example with_locked noexec "${example[@]}" -Ddriftflake.library="${library[0]}" fat.jar
else
    skip "java: a noexec mount, which needs unshare"
fi
