#!/usr/bin/env bash
# Compiles the corpus's originals with FXC, and moves the case files' SHA-256 pins to match.
# The committed bytecode came from d3dcompiler_47.dll 6.3.9600; another version gives other bytes.
set -euo pipefail
cd "$(dirname "$0")"
fxc=${DXPARITY_FXC:-fxc}

hash() { sha256sum "$1" | cut -d' ' -f1; }

# compile SOURCE PROFILE ENTRY writes SOURCE's stem + .ENTRY.dxbc beside it.
compile() {
  local out=${1%.hlsl}.$3.dxbc old=
  [[ -f $out ]] && old=$(hash "$out")
  (cd "$(dirname "$1")" && "$fxc" -T "$2" -E "$3" -O3 -Fo "$(basename "$out")" "$(basename "$1")")
  if [[ $old ]]; then
    find . -name '*.toml' -exec sed -i "s/$old/$(hash "$out")/" {} +
  fi
}

for name in dust plane; do
  compile $name/original/$name.hlsl vs_5_0 vs
  compile $name/original/$name.hlsl ps_5_0 ps
done
compile world/reference/mesh.hlsl vs_5_0 vs
for name in fog flowing-water uv-scroll ocean-reflection ocean-surface character; do
  compile world/reference/$name.hlsl ps_5_0 ps
done
compile world/reference/character.hlsl ps_5_0 depth
compile world/reference/exposure.hlsl cs_5_0 cs
for stage in vs ps; do
  compile world/reference/exposure.hlsl ${stage}_5_0 $stage
  compile pipeline/shadow/shadow.hlsl ${stage}_5_0 $stage
done
for stage in vs gs ps; do
  compile pipeline/geometry/sparks.hlsl ${stage}_5_0 $stage
done
for stage in vs hs ds ps; do
  compile pipeline/tessellation/hill.hlsl ${stage}_5_0 $stage
done
