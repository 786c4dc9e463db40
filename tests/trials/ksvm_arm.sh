#!/bin/sh
# Compiles the kernel models for 64-bit Arm, in both precisions. Needs gcc-aarch64-linux-gnu.
set -eu
cd "$(dirname "$0")/../.."

compile() {
    aarch64-linux-gnu-gcc -std=c11 -O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -c -o /dev/null \
        -D_GNU_SOURCE -DISA_SUFFIX=baseline -Iinclude -Iframework -Iplugins "$@"
}

for source in plugins/common/kernel/*.c plugins/common/machine/*.c plugins/ksvm/*.c plugins/knn/*.c; do
    case $source in
    */routines.c | */smo.c) compile -DREAL_BYTES=4 "$source" && compile -DREAL_BYTES=8 "$source" ;;
    */scan.c | */sieve.c) compile -DREAL_BYTES=4 "$source" ;;
    *) compile -DREAL_BYTES=8 "$source" ;;
    esac || exit
done
echo "All compiled."
