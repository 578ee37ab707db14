# End-to-end checks of dxparity.exe. tools/test-windows runs each `check_` function, and sets
# $project, $drive (C:), $home (the unpacked archive) and $dll.

fail() {
    printf '%s\nin:\n' "$1" >&2
    cat out.txt err.txt >&2
    exit 1
}

# Runs a Windows program. Wine's own processes would hold a pipe open, so its output goes to files.
run() {
    status=0
    WINEPATH='C:\Shader Tools' timeout 300 wine "$@" >out.txt 2>err.txt || status=$?
}

exits() {
    run dxparity.exe "${@:2}"
    ((status == $1)) || fail "dxparity ${*:2}: exit code $status, and not $1"
}

says() {
    grep -qF -- "$1" out.txt err.txt || fail "no \`$1\`"
}

without_vulkan() {
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;vulkan-1=" "$@"
}

# Each command prints the lines that the page shows, but for the direction of slashes.
check_tutorial() {
    local commands=0 line words
    while IFS= read -ru 3 line; do
        if [[ $line == '$ dxparity '* ]]; then
            read -ra words <<<"${line#* dxparity }"
            run dxparity.exe "${words[@]}"
            commands=$((commands + 1))
        else
            cat out.txt err.txt | tr '\\' / | grep -xF -- "$line" >/dev/null || fail "no \`$line\`"
        fi
    done 3< <(sed -n '/^```console/,/^```$/{/^```/d; /^ *\.\.\.$/d; p}' "$home/docs/tutorial.md")
    ((commands >= 8)) || fail "the tutorial has only $commands commands"
}

check_cases() {
    exits 0 check 'C:\Shader Tools\corpus\dust' --port wgsl --proof
    exits 0 check 'c:/shader tools/CORPUS/Plane' --port hlsl --proof
    exits 1 check 'C:\Shader Tools\corpus\plane' --port quaternion-step
    says 'The port has 0x38000080 (2/65535) at plane.wgsl:48'
}

check_hlsl() {
    mkdir -p 'Inc Dir/sub'
    printf 'ps_5_0\ndcl_output o0.x\nmov o0.x, l(6.0)\nret\n' >six.asm
    printf '#pragma once\nstatic const float two = 2;\n' >'Inc Dir/Two.hlsli'
    printf '#include "nested.hlsli"\n' >'Inc Dir/sub/named.hlsli'
    printf '#define ONE 1\n' >'Inc Dir/sub/nested.hlsli'
    cat >six.hlsl <<'HLSL'
#include "two.HLSLI"
#include "two.hlsli"
#include \
    "sub/named.hlsli"
float main() : SV_Target { return float2(two * FACTOR * ONE, 0); }
HLSL
    without_vulkan exits 0 check six.asm six.hlsl -I 'inc dir' -D FACTOR=3 --proof --fxc-flag /Qstrip_reflect
    exits 1 check six.asm six.hlsl -I 'inc dir' -D FACTOR=4
    says 'six.hlsl(5,'
    says 'warning X3206'
    says 'six.hlsl:5'
    exits 2 check six.asm six.hlsl -I 'inc dir'
    says "six.hlsl(5,48-53): error X3004: undeclared identifier 'FACTOR'"
    DXPARITY_TOOL_SECONDS=0 exits 2 check grade.ps_5_0.cso grade.hlsl
    says 'did not finish'
    DXPARITY_D3DCOMPILER='C:\windows\system32\d3dcompiler_43.dll' exits 2 check grade.ps_5_0.cso grade.hlsl
    says "Wine's stand-in"
}

check_fxc_of_the_sdk() {
    local folder="$drive/Program Files (x86)/Windows Kits/10/bin/10.0.26100.0/x64"
    DXPARITY_FXC=fxc.exe exits 2 check grade.ps_5_0.cso grade.hlsl
    says 'cannot find fxc'
    mkdir -p "$folder"
    x86_64-w64-mingw32-gcc -municode -o "$folder/fxc.exe" "$project/tools/fxc.c"
    for name in fxc.exe FXC; do
        DXPARITY_FXC=$name DXPARITY_D3DCOMPILER=d3dcompiler_47.dll exits 0 check grade.ps_5_0.cso grade.hlsl --proof
    done
    rm "$folder/fxc.exe"
}

check_with_nothing_installed() {
    printf 'ps_5_0\ndcl_input_ps linear v0.xy\ndcl_output o0.x\nadd o0.x, v0.x, v0.y\nret\n' >sum.asm
    exits 0 asm sum.asm -o sum.cso
    without_vulkan exits 0 decompile sum.cso -o port.wgsl --proof
    without_vulkan exits 0 decompile grade.ps_5_0.cso -o port.hlsl --proof
    cp port.wgsl port.wesl
    without_vulkan exits 0 check sum.cso port.wesl --proof
    without_vulkan exits 2 check grade.ps_5_0.cso first.wgsl
    says 'driver for your graphics card'
    exits 0 decompile water.ps_5_0.cso -o water-port.wgsl --proof
}

check_crashing_driver() {
    x86_64-w64-mingw32-gcc -shared -o vulkan-1.dll "$project/tests/wine/crashing-vulkan.c"
    cp "$home/dxparity.exe" .
    for way in fault thread abort; do
        CRASH=$way WINEDLLOVERRIDES="$WINEDLLOVERRIDES;vulkan-1=n" exits 2 check grade.ps_5_0.cso first.wgsl --json
        says '"verdict": "error"'
        says '"error": "dxparity or the Vulkan driver crashed'
    done
}

check_paths() {
    mkdir -p 'Dumped Shaders' "$drive/../drive_d/Pörts"
    ln -s ../drive_d "$drive/../dosdevices/d:"
    cp grade.ps_5_0.cso 'Dumped Shaders/Grade.PS_5_0.CSO'
    cp grade.hlsl "$drive/../drive_d/Pörts/GRADE.HLSL"
    exits 0 check 'dumped shaders\' 'd:\pörts' --proof --out 'D:\My Reports'
    exits 0 check 'dumped shaders\' 'd:\pörts' --proof --out 'd:/my reports/'
    exits 0 init GRADE.PS_5_0.CSO --port 'D:\Pörts\grade.hlsl' -o 'My Case'
    ! grep -F '?' 'My Case/case.toml' || fail 'the case file has a path that starts with \\?\'
    exits 0 check 'my case\CASE.TOML' --proof
    exits 2 lift grade.ps_5_0.cso -o GRADE.ps_5_0.cso
    says 'is an input of this command'
}

check_project() {
    mkdir dump ports
    cp grade.ps_5_0.cso dump
    cp hdr.ps_5_0.cso ports/grade.ps_5_0.cso
    cat >dxparity.toml <<'TOML'
version = 1
originals = "dump"
ports = "ports"
[pairs."grade.ps_5_0.cso"]
set = ["hdr=0"]
format = ["o0=R8G8B8A8_UNORM"]
TOML
    exits 0 check DXPARITY.TOML
    exits 0 check 'DUMP\grade.ps_5_0.cso' 'Ports\GRADE.PS_5_0.CSO'
}

check_printed_commands() {
    for folder in 'A & B (1)' 'a $b %OS% ^c'; do
        exits 0 init grade.ps_5_0.cso --port third.wgsl -o "$folder"
        sed -n 's/^Next: //p' out.txt >typed.txt
        run cmd.exe <typed.txt
        says 'equal, proved'
    done
}
