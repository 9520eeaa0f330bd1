# shellcheck shell=bash
# What the tests in tests/ and the lease benchmark need, on top of ci/lib.sh.

# install_servers: a server that is missing afterwards makes its tests skip, or fail in CI.
install_servers() {
    apt_install libfaketime mariadb-server nutcracker openssl pgbouncer postgresql redis-server zookeeper ||
        skip "Debian's servers"
    conda_install consul consul=1.7.3 || skip "Consul"
    conda_install mysql mysql-server=9.6 || skip "MySQL"
}

# packaged PACKAGE...: builds the packages that this run of ci/test has not built yet.
packaged() {
    local package
    for package in "$@"; do
        [ -e "${SCRATCH:-}/packaged-$package" ] || "$ROOT/ci/package" "$package" >&2
    done
}

# python_with_wheel: prints an interpreter that has pytest and the wheel in dist/.
python_with_wheel() {
    grep '^pytest=' "$ROOT/ci/requirements.txt" >"$BUILD/pytest.txt"
    venv_with_wheel tests "$BUILD/pytest.txt"
}

# run_tests ARGUMENT...
run_tests() {
    local python
    python=$(python_with_wheel)
    PYTHONDONTWRITEBYTECODE=1 "$python" -m pytest -q -rs -p no:cacheprovider --durations=5 "$@"
}
