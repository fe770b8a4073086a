#!/usr/bin/env bash
# Times resizes and their steps, idle adapt calls, a sleeping spare, and the shipped job mix under both policies.
#   benchmarks/pset/run.sh [BUILD]    a build with -DCOLLTOOL_BENCHMARKS=ON
set -euo pipefail
build=${1:-build}
run=("$build/bin/pset-run" --backend pool)
costs=$build/bench-bin/pset_costs

sizes=$(printf '2,1,%.0s' {1..15})
"${run[@]}" -q -n 1 --resize "${sizes%,}" -- "$costs" resize 30

# Once more with a trace, which itself takes some time: the median wait of rank 0 for each step of a grow.
trace=$(mktemp)
trap 'rm -f "$trace"' EXIT
"${run[@]}" -q -n 1 --resize "${sizes%,}" -- "$costs" resize 30 "$trace" >/dev/null
python3 "$(dirname "$0")/steps.py" "$trace"

"${run[@]}" -q -n 1 --max 1 -- "$costs" idle
"${run[@]}" -q -n 2 --max 2 -- "$costs" idle
"${run[@]}" -q -n 1 --resize 2 -- "$costs" sleep 10

mix_seconds() {
  "${run[@]}" --jobs "$build/share/colltool/jobs/mix.yaml" --policy "$1" 2>&1 |
    sed -n 's/.*all jobs have ended after \(.*\) s$/\1/p'
}
rigid=$(mix_seconds first-fit)
malleable=$(mix_seconds gain)
awk -v rigid="$rigid" -v malleable="$malleable" 'BEGIN {
  printf "job mix: %.1f s rigid, %.1f s malleable, %.0f%% sooner\n", rigid, malleable, 100 * (1 - malleable / rigid) }'
