# shellcheck shell=bash
# Lints all JavaScript and TypeScript, then tests the npm package as its users install it.
source "$ROOT/ci/lib.sh"

node_tools || { skip "node: Node.js 26 or later, with npm" && exit; }

step "biome"
biome ci --error-on-warnings --colors=off

# This runs tsc over the source too.
ci/package node

# new_project NPM_INSTALL_ARGUMENT...: installs into a new project, and moves there.
new_project() {
    cd "$(scratch node)" || exit
    echo '{}' >package.json
    npm install --loglevel=warn "$@"
    cp -R "$ROOT/examples/node" examples
}

run_examples() {
    for example in examples/*; do
        DRIFTFLAKE_STATE_DIR=$PWD/state node "$example" | grep -E '"id":"?[0-9]{15}'
    done
}

step "the tarball, with scripts off"
new_project --ignore-scripts "$DIST/driftflake-$VERSION.tgz"
cp -R "$ROOT/bindings/node/test" .
cp "$ROOT/testdata/values.tsv" test
node --test --test-timeout=300000 --test-reporter=spec test/*.test.mjs
tsc -p test/types
run_examples

step "the snippets of docs/node.md"
snippets=$(doc_snippets "$ROOT/docs/node.md" js mjs)
while read -r snippet; do
    cp "$snippet" snippet.mjs
    DRIFTFLAKE_WORKER=1 DRIFTFLAKE_STATE_DIR=$PWD/state node snippet.mjs
done <<<"$snippets"

step "from a git URL"
unoptimized new_project "git+$(git_url)"
run_examples
