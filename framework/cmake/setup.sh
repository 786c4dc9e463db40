#!/usr/bin/env bash
# Takes a Debian or Ubuntu machine from a bare checkout to a working gridtune.
set -euo pipefail

usage() {
    cat <<TEXT
Usage: $0 [--yes] ACTION [CMAKE_OPTION...]

Lists the packages that ACTION needs and the machine lacks, installs them if you agree, and then:
  build   builds gridtune in build/
  demo    builds it and tunes a model on the heart data
  test    builds it and runs the tests
  tools   does no more; its packages are all those that .ci/run needs

  --yes   agrees in advance
TEXT
}

fail() {
    echo "setup: $*" >&2
    exit 1
}

# Prints the packages in the given lists that are neither installed nor provided by another.
missing_packages() {
    comm -23 <(grep -hv '^#' "$@" | sort -u) <(
        dpkg-query --show --showformat='${db:Status-Status} ${Package}, ${Provides}\n' |
            sed -n 's/^installed //p' | tr ',' '\n' | awk '{print $1}' | sort -u
    )
}

agreed() {
    local answer
    "$yes" && return
    [[ -t 0 ]] && read -rp "Install them with apt-get? [y/N] " answer && [[ $answer == [yY]* ]]
}

install_packages() {
    local missing as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so packages are left to you. They are listed in: $*"
        return
    fi
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Missing packages: ${missing[*]}"
    agreed || fail "nothing was installed; install them yourself, or run this again with --yes"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo; install them as root and run this again"
        as_root=(sudo)
    fi
    # One unreachable source fails the update, though the packages may not come from it.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}"
}

build() {
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    cmake -S . -B build "$@"
    cmake --build build --parallel "$(nproc)"
    echo "Built $PWD/build/bin/gridtune"
}

yes=false
action=
options=()
for argument; do
    case $argument in
    -y | --yes) yes=true ;;
    -h | --help) usage && exit ;;
    build | demo | test | tools) action=$argument ;;
    *) options+=("$argument") ;;
    esac
done

cd "$(dirname "$(realpath "$0")")/../.."
lists=(framework/packages.txt plugins/packages.txt)
case $action in
build | demo)
    install_packages "${lists[@]}"
    # A tree that already has the tests keeps them, and a new one does not need their packages.
    [[ -f build/CMakeCache.txt ]] || options=(-DGRIDTUNE_BUILD_TESTS=OFF "${options[@]}")
    build "${options[@]}"
    if [[ $action == demo ]]; then
        bin=$PWD/build/bin
        cd examples/data
        PATH=$bin:$PATH sh ../cli/heart.sh
    fi
    ;;
test)
    install_packages "${lists[@]}" tests/packages.txt
    build -DGRIDTUNE_BUILD_TESTS=ON "${options[@]}"
    ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
    ;;
tools)
    install_packages "${lists[@]}" tests/packages.txt .ci/packages.txt
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
