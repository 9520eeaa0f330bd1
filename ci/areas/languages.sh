# shellcheck shell=bash
# The Go, PHP and C# examples, run with the commands of docs/other-languages.md.
source "$ROOT/ci/lib.sh"

ci/package c
work=$(scratch languages)
cp -R "$OUT/c" "$work/package"
mkdir "$work/examples"
cp -R examples/{go,php,csharp} "$work/examples"
snippets=$(doc_snippets docs/other-languages.md sh sh)
cd "$work" || exit
export PKG_CONFIG_PATH=$work/package/lib/pkgconfig LD_LIBRARY_PATH=$work/package/lib
export DRIFTFLAKE_STATE_DIR=$work/state

# run_example NAME: its command prints four IDs above all so far, and shows a failure's message.
run_example() {
    local command output
    command=$(xargs grep -l "examples/$1" <<<"$snippets")
    output=$(bash -e "$command")
    echo "$output" | tee -a "$work/ids"
    [ "$(grep -cxE '[0-9]{19}' <<<"$output")" = 4 ] || die "the $1 example did not print four IDs"
    sort -cnu "$work/ids" || die "the $1 example does not share the counter"
    ! output=$(DRIFTFLAKE_LAYOUT=twiter bash -e "$command" 2>&1) || die "$1 ignored an error"
    [[ $output == *invalid_option:*twiter* ]] || die "the $1 example hid the error: $output"
}

step "Go"
if has go && need pkg-config pkg-config; then
    # Go's cache would keep the flags of an earlier run's package, which has another path.
    export CGO_CPPFLAGS=-I$work/package/include GOTOOLCHAIN=local
    [ -z "$(gofmt -l examples/go)" ] || die "run gofmt -w examples/go"
    (cd examples/go && go vet .)
    run_example go
else
    skip "the Go example"
fi

step "PHP"
if need php php-cli && need phpcs php-codesniffer; then
    # The example is one file, which both declares a class and uses it.
    phpcs --standard=PSR12 --exclude=PSR1.Files.SideEffects examples/php
    run_example php
else
    skip "the PHP example"
fi

step "C#"
if conda_install dotnet dotnet-sdk=10.0.401; then
    export DOTNET_ROOT=$TOOLS/dotnet/lib/dotnet DOTNET_CLI_HOME=$TOOLS/dotnet/home
    export PATH=$DOTNET_ROOT:$PATH DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
    export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0
    export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    # No build server may outlive the run.
    export MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
    dotnet format whitespace examples/csharp --folder --verify-no-changes
    run_example csharp
else
    skip "the C# example"
fi
