#!/usr/bin/env bash
# StarPU's history-based models: when they are kept, and which tasks they tell apart.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"
export STARPU_SCHED=dmda STARPU_NCPU=1 STARPU_NCUDA=0 STARPU_PERF_MODEL_DIR=$PWD/models

# coarsen LATTICE N PRECISION [OPTION...]
coarsen() {
    starmg coarsen --generate "$1" --sweeps 1 --operator clover --kappa 0.1 --csw 1 --block 2x2x2x2 \
        --nvec "$2" --precision "$3" --relax-iterations 0 --graph staged "${@:4}"
}

# footprints STAGE: how many its saved model has.
footprints() {
    cat models/codelets/*/"$1".* | grep -cE '^[0-9a-f]{8}\s'
}

keeps_none_by_default() {
    STARPU_CALIBRATE=1 coarsen 4x4x4x8 4 single --out by-formula
    equal "" "$(find models -name 'vuv.*' -exec grep -E '^[0-9a-f]{8}\s' {} +)" "footprints of vuv"
}

changes_no_bit() {
    STARMG_HISTORY_MODELS=1 coarsen 4x4x4x8 4 single --out by-history
    diff -rq by-formula by-history
    is "a > 0" "$(footprints vuv)"
}

# new_footprints CONDITION ARGUMENT...: for each stage, the condition holds for the number of its
# footprints before (a) and after (b) a run.
new_footprints() {
    local stage
    local -A before
    for stage in pack uv vuv reverse reduce convert; do
        before[$stage]=$(footprints $stage)
    done
    STARMG_HISTORY_MODELS=1 coarsen "${@:2}"
    for stage in "${!before[@]}"; do
        echo "$stage"
        is "$1" "${before[$stage]}" "$(footprints "$stage")"
    done
}

check "the default keeps no history" keeps_none_by_default
check "history changes no bit" changes_no_bit
check "the same tasks have the same footprints" new_footprints "b == a" 4x4x4x8 4 single
check "another precision has others" new_footprints "b > a" 4x4x4x8 4 double
check "another N has others" new_footprints "b > a" 4x4x4x8 6 single
check "another shape of the same size has others" new_footprints "b > a" 8x4x4x4 4 single
STARMG_HISTORY_MODELS=yes check "a wrong value is refused" refuses "STARMG_HISTORY_MODELS=yes must be 0 or 1" info
finish
