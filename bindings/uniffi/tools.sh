# shellcheck shell=bash
# The Kotlin and Ruby tools that ci/areas/uniffi.sh and bench/uniffi/run share. It needs ci/lib.sh.

JARS=$TOOLS/uniffi-jars

# maven_jar GROUP:NAME:VERSION [CLASSIFIER]: fetches a jar, once, and prints its path.
maven_jar() {
    local name=${1#*:}
    local jar=$JARS/${name/:/-}${2:+-$2}.jar
    [ -f "$jar" ] ||
        mvn -q -B dependency:copy -Dartifact="$1:jar${2:+:$2}" -DoutputDirectory="$JARS" >&2 || return
    echo "$jar"
}

# kotlin_tools: puts kotlinc on the PATH, and sets KOTLIN_RUNTIME to the jars that the bindings need.
kotlin_tools() {
    local jna
    # Its one dependency is a JDK, and the machine's own will do.
    has java && conda_install kotlin --no-deps kotlin=2.3.20 &&
        jna=$(maven_jar net.java.dev.jna:jna:5.19.1) || return
    PATH=$TOOLS/kotlin/libexec/kotlin/bin:$PATH
    # shellcheck disable=SC2034 # The scripts that source this file read it.
    KOTLIN_RUNTIME=$jna:$TOOLS/kotlin/libexec/kotlin/lib/kotlin-stdlib.jar
}

ruby_tools() { ruby -rffi -e '' 2>/dev/null || apt_install ruby ruby-ffi; }
