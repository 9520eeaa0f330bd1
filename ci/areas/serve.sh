# shellcheck shell=bash
source "$ROOT/ci/lib.sh"
source "$ROOT/ci/servers.sh"

step "the status page's script"
if node_tools; then biome ci cli/src/serve/page; else skip "biome"; fi

apt_install mariadb-server openssl postgresql || skip "Debian's servers"
apt_install chromium chromium-driver || skip "Chromium"
apt_install curl iproute2 util-linux || skip "the tools for a network namespace"
packaged cli python
grep -h -e '^pytest=' "$ROOT/ci/requirements.txt" | cat - tests/serve-requirements.txt >"$BUILD/serve.txt"
python=$(venv_with_wheel serve "$BUILD/serve.txt")

step "the service"
PYTHONDONTWRITEBYTECODE=1 "$python" -m pytest -q -rs -p no:cacheprovider \
    --durations=5 tests/test_serve*.py
