#!/bin/sh
# Compiles sources/ into originals/ and ports/ with the fxc that DXPARITY_FXC names.
set -eu
cd "$(dirname "$0")"
fxc() { command "${DXPARITY_FXC:-fxc}" -nologo "$@"; }

rm -f originals/*.dxbc ports/*.dxbc
for source in sources/*.?s.hlsl; do
    file=$(basename "$source" .hlsl)
    name=${file%.*}
    profile=${file##*.}_5_0
    # shellcheck disable=SC2046 # A source's "// fxc:" line holds further flags.
    fxc -T "$profile" -O3 $(sed -n 's|^// fxc: ||p' "$source") -Fo "originals/$name.dxbc" "$source"
    fxc -T "$profile" -Od -Fo "ports/$name.unoptimised.dxbc" "$source"
    if [ -f "sources/$name.rewritten.hlsl" ]; then
        fxc -T "$profile" -O3 -Fo "ports/$name.rewritten.dxbc" "sources/$name.rewritten.hlsl"
    fi
done
