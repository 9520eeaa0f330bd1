# shellcheck shell=bash
# Tests each Python package as it is installed, from a directory outside the checkout.
source "$ROOT/ci/lib.sh"

PACKAGE=$ROOT/bindings/python
export PYTHONDONTWRITEBYTECODE=1
python_tools

# run_tests PYTHON ARGUMENT...
run_tests() { "$1" -m pytest -q -W error -p no:cacheprovider "$PACKAGE/tests" "${@:2}"; }

step "python: format and lint"
sources=("$PACKAGE" "$ROOT/examples/python" "$ROOT/bench/python")
ruff format --no-cache --check "${sources[@]}"
ruff check --no-cache "${sources[@]}"

"$ROOT/ci/package" python
wheel=$(echo "$DIST"/driftflake-*.whl)
cat "$PACKAGE"/tests/*requirements.txt >"$BUILD/python.txt"
python=$(venv_with_wheel test-python "$BUILD/python.txt")
cd "$(scratch python)" || exit

step "python: the example and the docs' snippets"
snippets=$(doc_snippets "$ROOT/docs/python.md" python py)
programs=("$ROOT/examples/python/main.py")
while read -r snippet; do programs+=("$snippet"); done <<<"$snippets"
for program in "${programs[@]}"; do
    DRIFTFLAKE_STATE_DIR=$PWD/state "$python" -W error "$program"
done

step "python: types"
# The frameworks area checks the adapters, since it has what they import.
mypy --strict --python-executable "$python" -p driftflake \
    --exclude '/driftflake/(_alembic|django|pydantic|rest_framework|sqlalchemy)\.py$'
mypy --strict --python-executable "$python" "${programs[@]}"
python -m pip install -q --no-index --target wheel "$wheel"
PYTHONPATH=wheel MYPYPATH=wheel stubtest driftflake._native

step "python: the wheel"
run_tests "$python"

# This interpreter is 3.14, which cannot load the wheel, so the module is built again for it.
step "python: the same source without the GIL"
if free_threaded_python; then
    site=$PWD/wheel
    rm "$site"/driftflake/*.so
    built=$(PYO3_PYTHON=$FREE_THREADED_PYTHON PYO3_BUILD_EXTENSION_MODULE=1 build_release driftflake-python)
    cp "$built/libdriftflake_python.so" "$site/driftflake/_native.so"
    PYTHONPATH=$site "$FREE_THREADED_PYTHON" -c "import driftflake, sys; assert not sys._is_gil_enabled()"
    PYTHONPATH=$site run_tests "$FREE_THREADED_PYTHON" -k "not test_servers"
else
    skip "python: free-threaded Python"
fi

for source in "$DIST"/python-sdist/*.tar.gz "git+$(git_url)"; do
    step "python: pip install $source"
    site=$(scratch site)
    # An sdist's files have old dates, so cargo would take an earlier build for theirs.
    unoptimized cargo clean -q --release -p driftflake-core --manifest-path "$ROOT/Cargo.toml"
    unoptimized python -m pip install -q --no-cache-dir --target "$site" "$source"
    PYTHONPATH=$site DRIFTFLAKE_STATE_DIR=$PWD/state python "$ROOT/examples/python/main.py"
done
