# shellcheck shell=bash
# The Kotlin, Ruby and Swift bindings: linters, then tests, examples and the page's snippets against
# a copy of the package. Swift runs only where swiftc is installed; docs/uniffi.md says why.
source "$ROOT/ci/lib.sh"
source "$ROOT/bindings/uniffi/tools.sh"

SOURCES=$ROOT/bindings/uniffi
PAGE=$ROOT/docs/uniffi.md
export VALUES_TSV=$ROOT/testdata/values.tsv

"$ROOT/ci/package" uniffi
cd "$(scratch uniffi)" || exit
cp -R "$OUT/uniffi" package
DRIFTFLAKE_STATE_DIR=$PWD/state
export DRIFTFLAKE_STATE_DIR

if [[ $TARGET == *-linux-* ]]; then
    grep -q NODELETE <(readelf -d package/*.so) || die "the library can be unloaded"
fi

# run_example COMMAND...: each language's example prints the same six lines.
run_example() {
    "$@" | tee example.out
    [ "$(grep -cE '^[0-9]{19}$|^made at .* by worker 1$|^invalid_option: .*0 to 1023' example.out)" = 6 ] ||
        die "the example printed something else"
}

check_ruby() {
    local snippets snippet
    rubocop --config "$SOURCES/.rubocop.yml" --cache false "$SOURCES" "$ROOT"/{examples/ruby,bench/uniffi}
    ruby -I package/ruby "$SOURCES/tests/driftflake_test.rb"
    run_example ruby -I package/ruby "$ROOT/examples/ruby/example.rb"
    snippets=$(doc_snippets "$PAGE" ruby rb)
    for snippet in $snippets; do ruby -I package/ruby "$snippet"; done
}

check_kotlin() {
    local snippets snippet classpath=$KOTLIN_RUNTIME:$junit:$hamcrest
    local java=(java --enable-native-access=ALL-UNNAMED -Djna.library.path=package -cp "classes:$classpath")
    local own=("$SOURCES"/tests/*.kt "$ROOT"/{examples/kotlin,bench/uniffi}/*.kt)
    java -XX:TieredStopAtLevel=1 -jar "$ktlint" "${own[@]}"
    snippets=$(doc_snippets "$PAGE" kotlin kt)
    # shellcheck disable=SC2086 # One path a line.
    kotlinc -J-XX:TieredStopAtLevel=1 -Werror -cp "$classpath" -d classes package/kotlin "${own[@]}" $snippets
    "${java[@]}" org.junit.runner.JUnitCore DriftflakeTest
    run_example "${java[@]}" ExampleKt
    for snippet in $snippets; do
        snippet=$(basename "$snippet" .kt)
        "${java[@]}" "S${snippet#s}Kt"
    done
}

check_swift() {
    local snippets snippet
    local swiftc=(swiftc -warnings-as-errors -I . -Xcc -fmodule-map-file=package/swift/DriftflakeFFI.modulemap)
    local link=(-L . -L package -lDriftflake -ldriftflake_uniffi -Xlinker -rpath -Xlinker "$PWD/package" -o program)
    swift format lint --strict "$SOURCES/tests/main.swift" "$ROOT/examples/swift/main.swift"
    "${swiftc[@]}" -emit-module -emit-library -static -module-name Driftflake package/swift/Driftflake.swift
    "${swiftc[@]}" "$SOURCES/tests/main.swift" "${link[@]}"
    ./program "$VALUES_TSV" "$(scratch state)"
    "${swiftc[@]}" "$ROOT/examples/swift/main.swift" "${link[@]}"
    run_example ./program
    snippets=$(doc_snippets "$PAGE" swift swift)
    for snippet in $snippets; do
        "${swiftc[@]}" "$snippet" "${link[@]}"
        ./program
    done
}

step "uniffi: Ruby"
if ruby_tools && need rubocop rubocop; then check_ruby; else skip "Ruby bindings"; fi

step "uniffi: Kotlin"
if kotlin_tools && ktlint=$(maven_jar com.pinterest.ktlint:ktlint-cli:1.8.0 all) &&
    junit=$(maven_jar junit:junit:4.13.2) && hamcrest=$(maven_jar org.hamcrest:hamcrest-core:1.3); then
    check_kotlin
else
    skip "Kotlin bindings"
fi

step "uniffi: Swift"
if has swiftc; then check_swift; else echo "NOT RUN: the Swift bindings, which need swiftc" >&2; fi
