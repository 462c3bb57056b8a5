#!/usr/bin/env bash
# A trace converts with StarPU's tool, and tells what each task was.
tracer=$PWD/src/trace/starmg-trace
STARMG_STARVZ_CONFIG=$(realpath "$(dirname "$0")/../src/trace/starvz.yaml")
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"
export STARMG_STARVZ_CONFIG PATH=$PATH:${STARPU_BINDIR-}

# record DIR ARGUMENT...
record() {
    starmg info --json
    [[ $(result features fxt) == true ]] || skip "StarPU was built without FxT"
    STARPU_NCPU=1 STARMG_TILE=4x4x4x2 "$tracer" --record-only "$1" "$launch" -n 2 "$program" "${@:2}"
    (cd "$1" && starpu_fxt_tool -i prof_file_*)
}

# values DIR STAGE KEY: the distinct values of a key among the stage's tasks, on one line.
values() {
    awk -v RS= -v stage="$2" '$0 ~ "\nModel: " stage "\n"' "$1/tasks.rec" | sed -n "s/^$3: //p" | sort -u | paste -sd,
}

operator=(--generate 4x4x4x8 --sweeps 1 --operator clover --kappa 0.1 --block 2x2x2x2 --nvec 4)

holds_every_stage() {
    record "a trace" coarsen "${operator[@]}" --relax-iterations 0 --graph staged
    record second coarsen "${operator[@]}" --relax-iterations 0 --graph staged --even-odd
    local stage
    for stage in pack uv vuv diagonal reduce reverse convert; do
        equal 0,1 "$(values "a trace" $stage JobId | tr , '\n' | cut -d_ -f1 | sort -u | paste -sd,)" "ranks with $stage"
        holds "$STARMG_STARVZ_CONFIG" "^ +$stage: "
    done
    equal "$stage,av" "$stage,$(values second av Name)"
    is 'a > 0' "$(values second vuv GFlop | cut -d, -f1)"
    equal "1 0,2 0,3 0,4 0" "$(values second vuv Iteration)" "hops and levels"
    equal 0,1000000000000,2000000000000,3000000000000 "$(values second vuv Tag)" "tiles along t"
}

tells_levels_and_iterations() {
    record solve solve "${operator[@]}" --source point --setup-iterations 2 --tol 1e-3
    holds <(values solve hop Iteration) '(^|,)1 0,1 1(,|$)'
}

keeps_an_earlier_trace() {
    mkdir earlier && touch earlier/prof_file_a_0
    ! "$tracer" --record-only earlier touch ran 2>stderr || fail "it was accepted"
    holds stderr "already holds a trace"
    [[ ! -e ran ]]
}

# passes_on FLAG...: with these flags of the launcher, a rank gets tracing, a variable and a phrase.
passes_on() {
    rm -rf passed
    # shellcheck disable=SC2016 # the rank expands these
    OWN=value "$tracer" --record-only passed "$launch" "$@" -n 1 \
        sh -c 'echo "$STARPU_FXT_TRACE,$OWN,$0" >"$STARPU_FXT_PREFIX/prof_file_0"' "two  words"
    equal "1,value,two  words" "$(<passed/prof_file_0)"
}

keeps_the_launchers_flags() {
    if is_open_mpi; then
        passes_on -x OWN
        passes_on --mca mca_base_env_list OWN
        OMPI_MCA_mca_base_env_list=OWN passes_on
    else
        passes_on -genv OWN value
    fi
}

draws() {
    Rscript -e 'library(starvz)' || skip "no StarVZ"
    [[ -d "a trace" ]] || skip "no trace"
    "$tracer" --call vuv "a trace"
    holds "a trace/schedule.png" PNG
    equal 16 "$(grep -c '>vuv<' "a trace/graph.svg")" "tasks of vuv in the graph"
}

check "the staged graph on two ranks" holds_every_stage
check "a solve" tells_levels_and_iterations
check "an earlier trace" keeps_an_earlier_trace
check "variables that the launcher is told to pass on" keeps_the_launchers_flags
check "the pictures" draws
finish
