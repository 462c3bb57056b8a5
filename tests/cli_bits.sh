#!/usr/bin/env bash
# The files of coarsen --out have the same bytes for every scheduler, tiling and process grid.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

# Generation and relaxation are part of each job.
common=(coarsen --sweeps 1 --relax-iterations 3 --inverse)

# use_job TITLE OPTION...
use_job() {
    name=$1
    job=("${common[@]}" "${@:2}")
    check "$name: one rank" writes_expected_files
}

writes_expected_files() {
    rm -rf expected
    starmg "${job[@]}" --out expected --json
    passes_galerkin 5e-4
}

writes_the_same_files() {
    rm -rf actual
    starmg "${job[@]}" "$@" --out actual
    diff -rq expected actual
}

check_grid() {
    ranks=$((${1//x/*})) check "$name: ranks $1" writes_the_same_files --ranks "$1"
}

use_job clover --generate 4x4x4x8 --operator clover --kappa 0.13 --csw 1.7 --block 2x2x2x2 --nvec 24
for scheduler in eager lws dmdas random; do
    STARPU_SCHED=$scheduler check "$name: scheduler $scheduler" writes_the_same_files
done
for models in cold warm; do
    STARPU_PERF_MODEL_DIR=$PWD/models STARPU_SCHED=dmdas check "$name: $models models" \
        writes_the_same_files
done
for tile in 2x2x2x4 4x4x4x2 64x64x64x64; do
    STARMG_TILE=$tile check "$name: tiles $tile" writes_the_same_files
done
for count in 1 2 4; do
    ranks=$count check "$name: mpirun -n $count" writes_the_same_files
done
check_grid 1x1x1x3
STARPU_SCHED=random STARMG_TILE=2x4x2x4 ranks=2 check "$name: all three at once" \
    writes_the_same_files

use_job "aggregates of 3" --generate 6x6x6x6 --operator wilson --kappa 0.13 --block 3x3x3x3 --nvec 4
check_grid 1x1x1x2

twisted=(--generate 4x4x4x4 --operator twisted-clover --kappa 0.13 --csw 1.7 --block 2x2x2x2
    --nvec 4 --even-odd --precision double)
use_job "mu = 0.003" "${twisted[@]}" --mu 0.003
for grid in 2x1x1x1 1x1x2x1 1x2x1x2; do
    check_grid $grid
done
use_job "mu = -0.003" "${twisted[@]}" --mu -0.003 --graph staged
for grid in 1x2x1x1 1x1x1x2 2x1x2x1; do
    check_grid $grid
done

use_job HISQ --generate 4x4x8x8 --operator hisq --mass 0.05 --block 4x4x4x4 --nvec 6 --kd \
    --precision half
check_grid 1x1x2x2
finish
