# shellcheck shell=bash
source "$ROOT/ci/lib.sh"
source "$ROOT/ci/servers.sh"

install_servers
packaged cli python
run_tests tests/test_leases.py tests/test_stores.py tests/test_postgres.py tests/test_redis.py \
    tests/test_sequences.py tests/test_toolbox.py
