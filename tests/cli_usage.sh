#!/usr/bin/env bash
# Help, starmg info, and command lines that are wrong before any file is opened.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

overview_lists_the_commands() {
    starmg "$1"
    for command in info gauge apply coarsen "bench coarsen" "bench apply"; do
        holds stdout "^  $command  "
    done
}

# As a job array does. Each job would find the others' half-written measurements.
jobs_start_together_on_a_new_node() {
    local job started=()
    for job in {1..6}; do
        STARPU_PERF_MODEL_DIR=$PWD/models "$program" info >"job-$job" &
        started+=($!)
    done
    for job in "${started[@]}"; do
        wait "$job"
    done
}

# help_lists COMMAND OPTION...
help_lists() {
    local words
    read -ra words <<<"$1"
    starmg "${words[@]}" --help
    equal 1 "$(grep -c "^usage: starmg $1 " stdout)" "usage lines"
    for option in "${@:2}" precision ranks seed json quiet help; do
        holds stdout "^  --$option "
    done
}

info_follows_the_environment() {
    starmg --version
    local version
    version=$(<stdout)
    STARPU_NCPU=3 STARPU_NCUDA=0 STARPU_SCHED=eager STARMG_ISA=baseline starmg info --json
    equal "\"${version#starmg }\"" "$(result version)"
    equal '"eager"' "$(result scheduler)"
    equal '"baseline"' "$(result isa)"
    equal 3 "$(result cpu_workers)"
    equal 0 "$(result cuda_workers)"
    equal "${ranks:-1}" "$(result ranks)"
}

info_prints_a_table() {
    STARPU_NCPU=1 starmg info
    holds stdout '^CPU workers +1$'
    holds stdout '^instruction set +(baseline|avx2|avx512)$'
}

other_spellings() {
    starmg gauge --generate 2x2x2x4 --sweeps 1 --json
    mv stdout expected
    starmg Gauge --Generate=2,2,2,4 --sweeps=1 --precision DOUBLE --json
    equal "[2,2,2,4]" "$(result dims)"
    cmp stdout expected
}

full_standard_output() {
    local status=0
    "$program" info >/dev/full 2>stderr || status=$?
    equal 2 "$status"
    holds stderr 'cannot write to standard output'
}

# unevenly FIRST SECOND COMMAND...: a test's command on two ranks, which get these words
unevenly() {
    # shellcheck disable=SC2016 # the script expands these
    printf '%s\n' '#!/bin/sh' \
        '[ "${OMPI_COMM_WORLD_RANK-$PMI_RANK}" = 0 ] || first_words=$second_words' \
        'exec "$real_program" $first_words' >uneven
    chmod +x uneven
    export real_program=$program first_words=$1 second_words=$2
    program=./uneven ranks=2 "${@:3}"
}

operator_options=(gauge dims generate beta boundary-t operator kappa csw mu mass u0 fat-links
    long-links from)
check "--help" overview_lists_the_commands --help
check "help" overview_lists_the_commands help
check "gauge --help" help_lists gauge gauge dims generate beta out
check "apply --help" help_lists apply "${operator_options[@]}" in out dagger schur asymmetric kd
check "coarsen --help" help_lists coarsen "${operator_options[@]}" block nvec vectors even-odd kd \
    mu-factor allow-truncation graph inverse out
ranks=2 check "bench coarsen --help, on 2 ranks" help_lists "bench coarsen" lattice kernel operator
check "info --json" info_follows_the_environment
ranks=2 check "info --json, on 2 ranks" info_follows_the_environment
check "info" info_prints_a_table
check "letter case, = and commas" other_spellings
check "a full standard output" full_standard_output

tiny="gauge --generate 2x2x2x4"
check "a bad option on rank 1 only" unevenly info "info --odd" refuses "unknown option '--odd'"
check "--help on rank 0, and a bad option on rank 1" unevenly --help "info --odd" refuses "'--odd'"
check "--help on rank 0 only" unevenly "info --help" info refuses "--help, but rank 1 no --help"
check "another command on each rank" unevenly info "$tiny" refuses "given info, but rank 1 gauge"
check "--out on rank 1 only" unevenly "$tiny" "$tiny --out unwritten" refuses "rank 1 --out unwritten"
check "another value on each rank" unevenly "$tiny --sweeps 1" "$tiny --sweeps 2" \
    refuses "--sweeps 1, but rank 1 --sweeps 2"
check "another order on each rank" unevenly "info --json --seed 1" "info --seed=1 --quiet --json" starmg

wilson=(--generate 4x4x4x4 --operator wilson --kappa 0.1)
shape=(--block 2x2x2x2 --nvec 2 --out unwritten)
check "no command" refuses "no command"
check "an unknown command" refuses "unknown command 'coarse'" coarse
check "bench alone" refuses "coarsen, apply" bench
ranks=3 check "an unknown option, on 3 ranks" refuses "unknown option '--nvecs'" coarsen --nvecs 2
check "a line break in an argument" refuses "unexpected argument 'a b%s'" info $'a\nb%s'
check "another command's option" refuses "--block does not apply to starmg gauge" \
    gauge --block 2x2x2x2
check "a repeated option" refuses "--seed is given twice" info --seed 1 --seed 2
check "a missing value" refuses "--gauge lacks its value" gauge --gauge --json
check "three extents" refuses "--generate takes four extents.*'4x4x4'" gauge --generate 4x4x4
check "a decimal comma" refuses "--kappa takes a finite number.*'0,13'" coarsen --kappa 0,13
check "NaN" refuses "--mass takes a finite number" coarsen --mass nan
check "a negative count" refuses "--nvec takes a whole number from 1" coarsen --nvec -1
check "an unknown choice" refuses "double, single, half or quarter, not 'float'" \
    info --precision float
check "no null vectors" refuses "--nvec or --vectors" coarsen "${wilson[@]}" --block 2x2x2x2
check "no kappa" refuses "wilson needs --kappa" coarsen "${wilson[@]:0:4}" "${shape[@]}"
check "another operator's option" refuses "--mass does not apply to --operator wilson" \
    coarsen "${wilson[@]}" "${shape[@]}" --mass 0.1
check "two gauge fields" refuses "--gauge and --generate exclude" \
    coarsen "${wilson[@]}" "${shape[@]}" --gauge U.npy
for operator in asqtad hisq; do
    check "$operator without its long links" refuses "needs --long-links for its Naik term" \
        coarsen --operator $operator --mass 0.1 --fat-links F.npy "${shape[@]}"
done
check "--asymmetric alone" refuses "without --schur" \
    apply "${wilson[@]}" --in a.npy --out unwritten --asymmetric
ranks=2 check "a grid for other ranks" refuses "2x2x1x1" info --ranks 2x2x1x1
STARPU_SCHED=fastest check "an unknown scheduler" refuses "STARPU_SCHED=fastest" info
check "jobs that start together on a new node" jobs_start_together_on_a_new_node
finish
