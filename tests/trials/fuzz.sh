#!/bin/sh
# Runs libFuzzer targets side by side under ASan and UBSan. It needs clang with its runtime.
#   fuzz.sh [SECONDS [TARGET...]]
set -eu
cd "$(dirname "$0")/../.."
seconds=${1:-600}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- table libsvm formula values model run

cmake -S . -B build-fuzz -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DGRIDTUNE_SANITIZE=ON \
    -DCMAKE_C_FLAGS='-O1 -fsanitize=fuzzer-no-link' >/dev/null
cmake --build build-fuzz --parallel "$(nproc)" --target fuzzers >/dev/null

jobs=
for target; do
    seeds=tests/fuzz/seeds/$target
    [ "$target" != model ] || seeds=tests/framework/plugin/stored
    mkdir -p "build-fuzz/corpus/$target"
    [ "$target" != run ] || cp tests/framework/run/released/run/*.[chj]* "build-fuzz/corpus/run"
    [ ! -d "$seeds" ] || cp -R "$seeds/." "build-fuzz/corpus/$target"
    "build-fuzz/tests/fuzz_$target" -max_total_time="$seconds" -timeout=60 \
        -artifact_prefix="build-fuzz/$target-" "build-fuzz/corpus/$target" \
        2>"build-fuzz/$target.log" &
    jobs="$jobs $!"
done

status=0
for job in $jobs; do
    wait "$job" || status=1
done
for target; do
    echo "$target: $(tail -n 1 "build-fuzz/$target.log")"
done
exit $status
