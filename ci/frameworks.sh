# shellcheck shell=bash
# What the frameworks' tests and benchmark need, on top of ci/lib.sh and ci/servers.sh.

install_databases() { apt_install mariadb-server openssl postgresql; }

# python_with_frameworks: prints an interpreter that has the frameworks and the wheel in dist/.
python_with_frameworks() {
    grep -h == "$ROOT"/{examples/*,tests/frameworks}/requirements.txt >"$BUILD/frameworks.txt"
    grep '^pytest=' "$ROOT/ci/requirements.txt" >>"$BUILD/frameworks.txt"
    venv_with_wheel frameworks "$BUILD/frameworks.txt"
}

# install_jar: puts the jar in dist/ into Maven's local repository, as docs/java.md says to.
install_jar() {
    mvn -B -q org.apache.maven.plugins:maven-install-plugin:3.2.0:install-file \
        -Dversion="${JAR_VERSION:-$VERSION}" \
        -Dfile="$DIST/driftflake-$VERSION.jar" -DpomFile="$DIST/java/driftflake-$VERSION.pom" >&2
}

# copy_project SOURCE DESTINATION: copies a folder of the checkout, without what git ignores.
copy_project() {
    mkdir -p "$2"
    (cd "$ROOT/$1" && git ls-files -co --exclude-standard -z | tar --null -T - -cf -) | tar -C "$2" -xf -
}

# install_express DIR: installs the Express example there, with the npm package in dist/.
install_express() {
    copy_project examples/express "$1"
    (cd "$1" && npm install --ignore-scripts --no-audit --no-fund --loglevel=warn \
        "$DIST/driftflake-$VERSION.tgz" >&2)
}
