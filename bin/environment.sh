# Sourced by the scripts beside it, with $root set to the checkout.

venv=$root/.venv
venv_python=$venv/bin/python
if [ "${OS:-}" = Windows_NT ]; then
    venv_python=$venv/Scripts/python.exe
fi

# Usage: ensure_environment [EXTRA]. Brings .venv up to date, and leaves stdin and stdout to GTP.
ensure_environment() {
    extra=${1:-}
    stamp=$venv/installed${extra:+-$extra}
    is_current || (set_up) 9<"$root/setup.cfg" </dev/null >&2
}

# The install is editable, so it also goes stale when the checkout moves.
fingerprint() {
    printf '%s\n' "$root"
    cksum <"$root/setup.cfg"
}

is_current() {
    [ -x "$venv_python" ] && [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$(fingerprint)" ]
}

fail() {
    printf 'goengine: %s\n' "$1"
    exit 1
}

installation_failed() {
    if [ "$("$venv_python" -c 'import platform; print(platform.system(), platform.machine())')" = "Darwin x86_64" ]; then
        fail "numba has no build for Intel Macs, so they are not supported; on Apple silicon, use an arm64 Python"
    fi
    fail "the installation failed; run this again to retry"
}

find_python() {
    for python in "${PYTHON:-python3}" python3.13 python3.12 python3.11 "$venv_python"; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    fail "Python 3.11 or later is needed; put it on PATH, or name it in the variable PYTHON"
}

set_up() {
    find_python
    # A match may start several engines at once. The lock lasts until this subshell closes descriptor 9.
    "$python" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)' 2>/dev/null || true
    is_current && return

    echo "goengine: setting up $venv"
    # A first install that was cut short may have left half a package, which pip would take for a whole one.
    if [ -e "$venv/unfinished" ] || ! "$venv_python" -m pip --version >/dev/null 2>&1; then
        python=$("$python" -c 'import os, sys; print(os.path.realpath(sys.executable))')
        { rm -rf "$venv" && mkdir "$venv" && : >"$venv/unfinished"; } || fail "cannot write $venv"
        "$python" -m venv "$venv" || fail "cannot create $venv"
    fi
    wanted=$(fingerprint)
    (cd "$root" && "$venv_python" -m pip install --quiet --disable-pip-version-check --editable ".${extra:+[$extra]}") ||
        installation_failed
    rm -f "$venv/unfinished"
    printf '%s\n' "$wanted" >"$venv/installed"
    printf '%s\n' "$wanted" >"$stamp"
}
