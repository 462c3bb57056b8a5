#!/usr/bin/env bash
# Reports state every parameter that shaped their result, defaults included.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

# states KEY=JSON..., in the latest run
states() {
    local pair
    for pair; do
        equal "${pair#*=}" "$(result "${pair%%=*}")" "${pair%%=*}"
    done
}

omits() {
    local key
    for key; do
        ! result "$key" 2>/dev/null || fail "$key is stated"
    done
}

states_a_generated_field() {
    starmg gauge --generate 4x4x4x4 --out U.npy --json
    states beta=6.0 sweeps=80 seed=0 'precision="double"'
    starmg gauge --generate 4x4x4x4 --beta 6 --sweeps 80 --out explicit.npy
    cmp U.npy explicit.npy
    starmg gauge --generate 2x2x2x2 --sweeps 1 --seed 18446744073709551615 --json
    states 'seed="18446744073709551615"'
}

states_an_operator() {
    npy random a.npy 1 1 "4, 4, 4, 4, 4, 3"
    local apply=(apply --gauge U.npy --operator twisted-clover --kappa 0.125 --in a.npy --out b.npy)
    starmg "${apply[@]}" --json
    states kappa=0.125 csw=1.0 csw_time=1.0 mu=0.0 anisotropy=1.0 'boundary=[0.0,0.0,0.0,1.0]' \
        'boundary_t="antiperiodic"' 'gauge="U.npy"' 'in="a.npy"' dagger=false sign_folded=false
    omits mass u0 beta schur
    starmg "${apply[@]}" --csw 1.7 --schur odd --boundary 0.5,0,0,1
    for item in csw=1.7 csw_time=1.7 schur=odd asymmetric=no boundary=0.5,0,0,1 gauge=U.npy; do
        holds stdout " $item( |$)"
    done
}

states_a_coarsening() {
    starmg coarsen --gauge U.npy --operator asqtad --mass 0.5 --block 4x4x4x4 --nvec 1 --out level \
        --json
    states mass=0.5 u0=1.0 relax_iterations=50 allow_truncation=false nvec=1 'block=[4,4,4,4]'
    omits kappa csw
    starmg coarsen --operator coarse --from "$stored/operator-1" --block 1x1x1x2 --nvec 1 --json
    near "$(result kappa)" 0.12 0
    near "$(result mu)" 0.05 0
}

# The second solve is given no option of multigrid.
states_a_solver() {
    local solve=(solve --gauge U.npy --operator wilson --kappa 0.0625 --source a.npy --json)
    starmg "${solve[@]}" --block 2x2x2x2 --nvec 2 --smoothing 3 --precision half --seed 7 --save setup
    local lists=('block=[[2,2,2,2]]' 'nvec=[2]' 'smoothing=[3,8]' 'krylov=[16,32]'
        'setup_iterations=[96]' bootstrap=0 'precision="half"' max_iterations=10000)
    states "${lists[@]}" seed=7 'source="a.npy"'
    near "$(result tol)" 1e-10 0
    near "$(result coarse_tol 0)" 0.1 0
    starmg "${solve[@]}" --load setup
    states "${lists[@]}" setup_seed=7
    starmg "${solve[@]}" --solver cg --normal
    states normal=true
    omits smoothing block
}

states_a_plan_and_a_benchmark() {
    starmg memory --lattice 16x16x16x16 --json
    states 'operator="clover"' 'block=[[4,4,4,4]]' 'nvec=[24]' sources=1
    starmg bench apply --lattice 2x2x2x2 --repeat 1 --json
    states kappa=0.125 csw=1.0 'ranks=[1,1,1,1]'
    omits block nvec
    starmg bench solve --lattice 2x2x2x2 --sweeps 1 --solver bicgstab --kappa 0.1 --repeat 1 --json
    states beta=6.0 sweeps=1 sources=1
    near "$(result csw)" 1.769 0
}

names_stay_text() {
    cp U.npy $'a "b"\n\xff.npy'
    starmg gauge --gauge $'a "b"\n\xff.npy' --json
    states 'gauge="a \"b\"\n\\xff.npy"'
}

check "gauge" states_a_generated_field
check "apply, as JSON and as a table" states_an_operator
check "coarsen, and what a manifest gives" states_a_coarsening
check "solve, with a new and a loaded setup" states_a_solver
check "memory and bench" states_a_plan_and_a_benchmark
check "a file's name with quotes, a line break and no UTF-8" names_stay_text
finish
