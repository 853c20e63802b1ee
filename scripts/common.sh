# shellcheck shell=sh
# Shared by the scripts beside it, which set `root` first. All that it prints goes to stderr.

build=${B3SOLVER_BUILD_DIR:-${root:?}/build}

library_packages="gcc libc6-dev meson ninja-build pkg-config ocl-icd-opencl-dev pocl-opencl-icd"
# shellcheck disable=SC2034
test_packages="$library_packages g++ libcmocka-dev libbullet-dev libcairo2-dev libode-dev"

say() {
    echo "b3solver: $*" >&2
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        say "there is no sudo; run this as root, then try again: $*"
        return 1
    fi
}

is_installed() {
    # shellcheck disable=SC2016
    case $1 in
    pkg-config) command -v pkg-config >/dev/null ;; # more than one package provides it
    *) dpkg-query --show --showformat '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed' ;;
    esac
}

# Installs those of the Debian packages in $1 that are missing. Elsewhere it lists them all.
install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        say "this is not Debian, so nothing is installed. The build needs your system's"
        say "equivalents of: $1"
        return 0
    fi
    missing=
    for package in $1; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    say "installing$missing"
    as_root apt-get update >&2 || say "could not refresh the package lists"
    # shellcheck disable=SC2086
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $missing >&2
}

# Sets the build directory up with these options, keeping any others that it already has.
configure() {
    if [ -f "$build/build.ninja" ]; then
        meson setup --reconfigure "$@" "$build" "$root" >&2
    else
        meson setup "$@" "$build" "$root" >&2
    fi
}
