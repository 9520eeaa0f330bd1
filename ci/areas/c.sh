# shellcheck shell=bash
# The C and C++ package, used as an installed copy outside the checkout.
source "$ROOT/ci/lib.sh"

work=$(scratch c)
package=$work/package
warnings=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
export DRIFTFLAKE_STATE_DIR=$work/state

# build_project SOURCE NAME OPTION...: builds a CMake project into $work/NAME. The flags are not in
# the environment, where they would make cargo rebuild C dependencies.
build_project() {
    cmake -S "$1" -B "$work/$2" -Wno-unused-cli -DCMAKE_C_FLAGS="${warnings[*]}" \
        -DCMAKE_CXX_FLAGS="${warnings[*]}" "${@:3}" >/dev/null
    cmake --build "$work/$2" --parallel 2
}

# describe OPTION...: asks pkg-config. Its path is kept out of the environment for the same reason.
describe() { PKG_CONFIG_PATH=$package/lib/pkgconfig pkg-config "$@" driftflake; }

# check_exports NM_OPTION LIBRARY: the library exports the header's functions and nothing else.
check_exports() {
    diff <(grep -o 'driftflake_[a-z0-9_]*(' "$package/include/driftflake.h" | tr -d '(' | sort -u) \
        <(nm "$1" --defined-only "$2" | awk 'NF == 3 { print $3 }' | sort) ||
        die "$2 does not export exactly the functions of the header"
}

run_example() { "$@" | grep -E '^[0-9]{19} was made by worker 1 ' || die "$* printed no ID"; }

step "the header is what cbindgen writes"
ffi-c/write-header "$work/driftflake.h"
diff -u include/driftflake.h "$work/driftflake.h" || die "run ffi-c/write-header"

step "clang-format"
if need clang-format-22 clang-format-22; then
    clang-format-22 --dry-run --Werror include/*.hpp ffi-c/tests/*.{c,h,cpp,hpp} examples/*/*.c \
        examples/cpp/*.cpp bench/c/*.{c,h} tests/draw/*.c
else
    skip "clang-format"
fi

ci/package c
cp -R "$OUT/c" "$package"
need pkg-config pkg-config || die "the C area needs pkg-config"
read -ra link < <(describe --cflags --libs)
link+=("-Wl,-rpath,$package/lib")
c=(cc -std=c23 "${warnings[@]}")
cpp=(c++ -std=c++23 "${warnings[@]}")
# The storage of the library's idle threads counts as "possibly lost" at exit.
memcheck=(valgrind -q --error-exitcode=1 --leak-check=full --fair-sched=yes
    --show-leak-kinds=definite --errors-for-leak-kinds=definite)
need valgrind valgrind || { skip "valgrind" && memcheck=(); }

step "exports, soname and paths"
check_exports -D "$package/lib/libdriftflake.so"
check_exports -g "$package/lib/libdriftflake.a"
dynamic=$(readelf -d "$package/lib/libdriftflake.so")
[[ $dynamic == *"soname: [libdriftflake.so.${VERSION%%.*}]"* ]] || die "the soname is wrong"
[[ $dynamic == *NODELETE* ]] || die "the shared library can be unloaded"
[ "$(describe --modversion)" = "$VERSION" ] || die "pkg-config has another version"
! grep -rIlF "$ROOT" "$package" || die "the package names the checkout, so it cannot be moved"

step "an ignored status is a warning"
cat >"$work/ignored.c" <<'EOF'
#include <driftflake.h>
void ignore(driftflake_generator *ids, int64_t *id) { driftflake_next_id(ids, id); }
EOF
for language in c c++; do
    cc -x "$language" -I"$package/include" -c "$work/ignored.c" -o /dev/null 2>&1 |
        grep -F -- -Wunused-result || die "$language gives no warning for an ignored status"
done

step "the C example, shared and static"
"${c[@]}" examples/c/main.c "${link[@]}" -o "$work/shared"
run_example "${memcheck[@]}" "$work/shared"
read -ra link_static < <(describe --static --cflags --libs)
"${c[@]}" -static examples/c/main.c "${link_static[@]}" -o "$work/static"
run_example "$work/static"

step "the static library beside another Rust library"
rustc --crate-type staticlib -o "$work/libother.a" - <<'EOF'
#[no_mangle]
extern "C" fn other() -> bool { std::panic::catch_unwind(|| println!("other")).is_ok() }
EOF
"${c[@]}" examples/c/main.c -I"$package/include" -u other "$work/libother.a" \
    "$package/lib/libdriftflake.a" -lpthread -ldl -lm -o "$work/beside"
run_example "${memcheck[@]}" "$work/beside"

step "the static library beside the system's SQLite, shared and static"
if apt_install libsqlite3-dev; then
    for sqlite in libsqlite3.so libsqlite3.a; do
        "${c[@]}" ffi-c/tests/beside_sqlite.c -I"$package/include" "$package/lib/libdriftflake.a" \
            "-l:$sqlite" -lpthread -ldl -lm -o "$work/beside"
        "$work/beside" "sqlite:$work/$sqlite.db"
    done
else
    skip "linking beside SQLite needs libsqlite3-dev"
fi

step "the C++ example, with find_package and with FetchContent"
cp -R examples/cpp "$work/cpp"
build_project "$work/cpp" found -DCMAKE_PREFIX_PATH="$package"
run_example "${memcheck[@]}" "$work/found/example"
unoptimized build_project "$work/cpp" fetched -DDRIFTFLAKE_GIT_URL="$(git_url)"
run_example "$work/fetched/example"
cmake --install "$work/fetched" --prefix "$work/installed" >/dev/null
diff <(cd "$package" && find . | sort) <(cd "$work/installed" && find . | sort) ||
    die "a build from source installs other files than ci/package"
check_exports -g "$work/installed/lib/libdriftflake.a"

step "tests"
if apt_install libgtest-dev libgmock-dev; then
    build_project ffi-c/tests tests -DCMAKE_PREFIX_PATH="$package"
    "$work/tests/fork"
    "$work/tests/fork" "sqlite:$work/fork.db"
    "$work/tests/cancel-driftflake"
    "$work/tests/cancel-static"
    "$work/tests/tests" --gtest_brief=1
    "${memcheck[@]}" "$work/tests/tests" --gtest_brief=1 --gtest_filter='-Forks.*'
else
    skip "the C and C++ tests need GoogleTest"
fi

step "the snippets of docs/c.md, and the benchmark's warnings"
snippets=$(doc_snippets docs/c.md c c && doc_snippets docs/c.md cpp cpp)
for snippet in $snippets; do
    if [[ $snippet == *.c ]]; then compile=("${c[@]}"); else compile=("${cpp[@]}"); fi
    "${compile[@]}" "$snippet" "${link[@]}" -o "$work/snippet"
    (cd "$work" && ./snippet)
done
"${c[@]}" -I"$package/include" -fsyntax-only bench/c/*.c
