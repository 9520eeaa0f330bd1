# shellcheck shell=bash
# Builds each example server from the packages in dist/, and tests it and the adapters on real databases.
source "$ROOT/ci/lib.sh"
source "$ROOT/ci/servers.sh"
source "$ROOT/ci/frameworks.sh"

if ! { has javac && has mvn && node_tools; }; then
    skip "frameworks: a JDK, Maven and Node.js"
    exit 0
fi
install_databases || skip "frameworks: PostgreSQL and MariaDB"
packaged cli python node java
python_tools
python=$(python_with_frameworks)
EXAMPLES=$(scratch examples)
export EXAMPLES PYTHONDONTWRITEBYTECODE=1
# Maven's runs are too short for the optimising compiler to pay.
export MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1"

step "frameworks: build the examples"
install_express "$EXAMPLES/express"
install_jar
copy_project tests/frameworks/java "$EXAMPLES/java"
for example in django sqlalchemy spring-boot mybatis-plus; do
    copy_project "examples/$example" "$EXAMPLES/$example"
    [ ! -f "$EXAMPLES/$example/pom.xml" ] ||
        mvn -B -q -f "$EXAMPLES/$example" -DdriftflakeVersion="$VERSION" -Dmaven.test.skip=true package
done

step "frameworks: types"
check=(mypy --strict --python-executable "$python" --cache-dir "$BUILD/mypy-frameworks")
(cd "$EXAMPLES" && "${check[@]}" -p driftflake)
(cd "$EXAMPLES/django" && "${check[@]}" .)
(cd "$EXAMPLES/sqlalchemy" && "${check[@]}" .)

step "frameworks: tests"
"$python" -m pytest -q -rs -p no:cacheprovider --durations=5 tests/test_frameworks*.py
