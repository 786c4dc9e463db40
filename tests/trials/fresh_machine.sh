#!/usr/bin/env bash
# Runs the README's two commands, as written, in a minimal Debian that has none of the packages.
# It needs root, debootstrap and the network, and tries the last commit.
#
# Usage: tests/trials/fresh_machine.sh [FOLDER]
# FOLDER is bootstrapped unless it has been, and is left in place.
set -euo pipefail

root=$(realpath "${1:-$(mktemp -d)}")
cd "$(dirname "$(realpath "$0")")/../.."

inside() {
    # The mounts end with the command.
    # shellcheck disable=SC2016
    unshare --mount sh -ec 'mount --rbind /proc "$1/proc"; mount --rbind /dev "$1/dev"
        exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
            ${http_proxy:+"http_proxy=$http_proxy"} sh -c "cd /gridtune && $2"' sh "$root" "$1"
}

[[ $root != / ]] || { echo "FOLDER must be a folder of its own" >&2 && exit 2; }
[[ -x $root/usr/bin/apt-get ]] || debootstrap --variant=minbase bookworm "$root"
if [[ -e $root/gridtune || -e $root/usr/bin/cmake ]]; then
    echo "$root is not fresh any more; remove it, or name another folder" >&2
    exit 2
fi
cp /etc/resolv.conf /etc/hosts "$root/etc/"
git archive --prefix=gridtune/ HEAD | tar -x -C "$root"

echo "== without consent, nothing is installed"
if inside 'framework/cmake/setup.sh demo' </dev/null || [[ -e $root/usr/bin/cmake ]]; then
    exit 1
fi

for action in demo test; do
    command="framework/cmake/setup.sh --yes $action"
    grep -qF "$command" README.md || { echo "README.md does not show: $command" >&2 && exit 1; }
    echo "== $command, at $SECONDS s"
    inside "$command"
done
echo "== both passed, in $SECONDS s"
