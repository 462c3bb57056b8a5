#!/usr/bin/env bash
# starmg memory, the memory cap and the log.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

shape=(--lattice 8x8x8x8 --block 4x4x4x4 --nvec 8)
setup=(bench solve --kernel setup "${shape[@]}" --sweeps 1 --kappa 0.1 --setup-iterations 4 --repeat 1 --json)

bounds_a_setup() {
    starmg memory "${shape[@]}" --json
    local bound
    bound=$(result setup_bytes)
    starmg "${setup[@]}"
    is 'a > 1e7 && a <= b' "$(result peak_bytes)" "$bound"
}

counts_a_large_coarse_level() {
    starmg memory --operator coarse --colours 96 --lattice 16x16x16x16 --for-ranks 2x2x2x2
    holds stdout '16x16x16x16 +19327352832 link elements'
}

logs() {
    ranks=2 starmg info --verbose
    holds stderr '^starmg: rank 1: [0-9]+ CPU and [0-9]+ CUDA workers under'
}

runs_without_a_home() {
    HOME=/proc XDG_CACHE_HOME='' STARPU_HOME='' ranks=2 starmg info
    holds stderr "warning: the home directory is full or otherwise unfit.*$scratch"
}

aborts_rather_than_hangs() {
    local status=0
    STARPU_NCUDA=0 STARPU_NCPU=1 timeout 60 "$tools/hoard" 2>stderr || status=$?
    equal ABRT "$(kill -l $status)"
    holds stderr "^StarMG: out of host memory"
}

check "the query bounds a setup" bounds_a_setup
check "1.9e10 link elements" counts_a_large_coarse_level
check "a host that takes the memory later" aborts_rather_than_hangs
check "the log" logs
check "a home that cannot be written" runs_without_a_home
check "a cap that is too low" refuses "memory cap" "${setup[@]}" --memory-cap 5MiB
for size in 8 G 8X -1G 0k; do
    check "a cap of $size" refuses "--memory-cap takes a size with its unit" info --memory-cap "$size"
done
check "colours of a fine operator" refuses "--colours" memory --lattice 4x4x4x4 --colours 8
check "aggregates that do not fit" refuses "level 0" memory --lattice 8x8x8x8 --block 3x4x4x4
finish
