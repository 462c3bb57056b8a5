#!/usr/bin/env bash
# StarPU measures a node once, and no state of its files or of the disk stops a run.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"
unset STARPU_PERF_MODEL_DIR STARPU_BUS_CALIBRATE
export STARPU_NCPU=1 STARPU_NCUDA=0 STARPU_HOSTNAME=node

new_home() {
    XDG_CACHE_HOME=$(mktemp -d)
    export XDG_CACHE_HOME
}

# needs_patch MACRO
needs_patch() {
    grep -qs "$1" "${STARPU_BINDIR-}"/../include/starpu/*/starpu_perfmodel.h || skip "this StarPU is not patched"
}

# The files that StarPU reads, and when each was written.
measurements() {
    find "$XDG_CACHE_HOME" -name 'node.*' ! -name '*.lock' -printf '%p %T@\n' | sort
}

# measures_nothing COMMAND...
measures_nothing() {
    local before
    before=$(measurements)
    holds <(echo "$before") config
    "$@"
    equal "$before" "$(measurements)" "the measurements"
}

# The size is as truncate takes it.
# recovers SUFFIX SIZE
recovers() {
    new_home
    starmg info
    local file lines
    file=$(find "$XDG_CACHE_HOME" -name "node.$1")
    lines=$(wc -l <"$file")
    truncate --size="$2" "$file"
    starmg info
    equal "$lines" "$(wc -l <"$file")" "lines of the new $1"
}

recovers_on_several_ranks() {
    new_home
    starmg info
    find "$XDG_CACHE_HOME" -name 'node.*' -exec truncate --size=0 {} +
    ranks=3 starmg info
    measures_nothing starmg info
}

# StarPU turns to its usual directory when the one that it is given has no measurements.
ignores_damage_elsewhere() {
    new_home
    mkdir -p "$XDG_CACHE_HOME/.starpu/sampling/bus"
    touch "$XDG_CACHE_HOME"/.starpu/sampling/bus/node.{config,affinity}
    starmg info
    STARPU_PERF_MODEL_DIR=$PWD/named starmg info
    STARPU_PERF_MODEL_DIR=$XDG_CACHE_HOME/.starpu/sampling starmg info
}

# on_part NUMA_NODES CORES_OF_EACH COMMAND...: hwloc shows this machine, as a cpuset would.
on_part() {
    HWLOC_SYNTHETIC="node:$1 core:$2 pu:1" "${@:3}"
}

keeps_each_part_of_a_node() {
    new_home
    on_part 1 2 starmg info
    on_part 2 1 starmg info
    on_part 1 4 starmg info
    measures_nothing on_part 1 2 starmg info
    measures_nothing on_part 2 1 starmg info
}

ignores_the_count_of_cores() {
    needs_patch STARPU_BUS_IGNORES_CPU_COUNT
    new_home
    on_part 1 2 starmg info
    measures_nothing on_part 1 6 starmg info
}

jobs_on_different_parts_start_together() {
    new_home
    local job started=()
    for job in {1..6}; do
        on_part $((1 + job % 2)) "$job" timeout 300 "$program" info &
        started+=($!)
    done
    for job in "${started[@]}"; do
        wait "$job"
    done
}

# with_a_full_home MOUNT_OPTIONS: each run has a new and tiny file system as its home.
with_a_full_home() {
    new_home
    unshare --mount --map-root-user mount -t tmpfs none "$XDG_CACHE_HOME" || skip "needs the right to make namespaces"
    local in_full_home=(--mount --map-root-user sh -ec "mount -t tmpfs -o $1 none \"\$XDG_CACHE_HOME\"; \"\$0\" info; \"\$0\" info" "$program")
    program=unshare starmg "${in_full_home[@]}"
    holds stderr "keeps its measurements in $TMPDIR/starmg-"
    STARPU_PERF_MODEL_DIR=$XDG_CACHE_HOME program=unshare ends_with 2 "${in_full_home[@]}"
    holds stderr "cannot write to $XDG_CACHE_HOME"
}

with_a_long_path() {
    XDG_CACHE_HOME=$PWD/$(printf %0240d 0) starmg info
    holds stderr "keeps its measurements in $TMPDIR/starmg-"
}

# leaves_contexts COUNT [host]: in a first run, which measures every GPU and then uses none.
leaves_contexts() {
    [[ -x $tools/gpu_contexts ]] || skip "built without CUDA"
    needs_patch STARPU_BUS_KEEPS_CUDA_CONTEXTS
    new_home
    local contexts status=0
    contexts=$("$tools/gpu_contexts" "${@:2}") || status=$?
    ((status != skipped)) || skip "no GPU"
    equal 0 $status "the status"
    holds <(measurements) 'gpus[1-9].*config'
    equal "$1" "$contexts" "GPUs with a context"
}

check "an empty .config" recovers config 0
check "a .config cut short" recovers config 20
check "an empty .affinity" recovers affinity 0
check "an .affinity cut short" recovers affinity -3
check "an empty .latency" recovers latency 0
check "a .bandwidth cut short" recovers bandwidth 40
check "empty files, on several ranks" recovers_on_several_ranks
check "empty files in StarPU's usual directory" ignores_damage_elsewhere
check "other NUMA nodes leave earlier measurements alone" keeps_each_part_of_a_node
check "another count of cores is not measured" ignores_the_count_of_cores
check "first runs at once, on different parts of a node" jobs_on_different_parts_start_together
check "a home with no room for bytes" with_a_full_home size=4k
check "a home with no room for files" with_a_full_home nr_inodes=7
check "a home whose path is too long for StarPU" with_a_long_path
check "measuring leaves no CUDA context" leaves_contexts 0
check "measuring keeps the host's CUDA context" leaves_contexts 1 host
finish
