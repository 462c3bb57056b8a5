#!/usr/bin/env bash
# Where --out and --save may write. A refusal must come before any work, so each run here would fail
# otherwise, or take hours, if it got as far as its inputs.
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

endless=(--generate 8x8x8x8 --sweeps 1000000)
clover=(--operator clover --kappa 0.12 --csw 1.5)
solve=(solve --gauge U.npy "${clover[@]}")
shape=(--block 1x1x1x2 --nvec 1)

make_inputs() {
    mkdir files
    cp -r --no-preserve=mode "$stored/operator-1" operator
    cp -r --no-preserve=mode "$stored/hierarchy-1" setup
    cp --no-preserve=mode "$stored/U.npy" U.npy
    echo "plaquette 0.59" >files/input.npy
    ln -s files/input.npy symbolic.npy
    ln files/input.npy hard.npy
    ln -s operator alias
    cp -rs "$PWD/operator" mirror
}

# keeps OPTION ARGUMENT...: the run is refused, because it would replace what the option names
keeps() {
    refuses "would replace the data of --$1 " "${@:2}"
}

keeps_the_gauge_file() {
    for out in files/input.npy ./files/../files//input.npy symbolic.npy hard.npy; do
        keeps gauge gauge --gauge files/input.npy --out $out
    done
    ranks=2 keeps gauge gauge --gauge symbolic.npy --out "$PWD/hard.npy"
    equal "plaquette 0.59" "$(<files/input.npy)"
}

keeps_every_input_file() {
    local apply=(apply --in absent --out hard.npy) hisq=(--operator hisq --mass 0.1)
    keeps in apply --gauge U.npy "${clover[@]}" --in symbolic.npy --out hard.npy
    keeps clover "${apply[@]}" --gauge U.npy "${clover[@]:0:4}" --clover symbolic.npy
    keeps fat-links "${apply[@]}" "${hisq[@]}" --fat-links symbolic.npy --long-links U.npy
    keeps long-links "${apply[@]}" "${hisq[@]}" --fat-links U.npy --long-links symbolic.npy
    keeps source "${solve[@]}" --source symbolic.npy --out hard.npy
}

keeps_a_coarse_operator() {
    for out in operator/ alias mirror unwritten/../operator; do
        keeps from coarsen --operator coarse --from operator "${shape[@]}" --out $out
    done
    keeps from apply --operator coarse --from operator --in absent --out alias/X.npy
    keeps from solve --operator coarse --from mirror --source absent --out operator/Y.npy
    diff -r "$stored/operator-1" operator
}

keeps_inputs_that_lie_in_the_output() {
    local coarsen=(coarsen "${endless[@]}" "${clover[@]}" --block 2x2x2x2)
    keeps vectors "${coarsen[@]}" --vectors mirror/V.npy --out alias
    refuses "directory of --vectors" "${coarsen[@]}" --vectors files/input.npy --out files
    keeps gauge coarsen --gauge operator/Y.npy "${clover[@]}" "${shape[@]}" --out operator
    keeps guess "${solve[@]}" --source absent --guess setup/V0.gen1.npy --save setup
}

keeps_a_setup() {
    keeps load "${solve[@]}" --source absent --load setup --out setup/V0.gen1.npy
    keeps save "${solve[@]}" --source absent --save setup --out setup/V0.gen2.npy
    keeps save "${solve[@]}" --source absent --save unwritten/setup --out unwritten
}

renews_its_own_results() {
    starmg "${solve[@]}" --source point --load setup --save setup --tol 1e-4 --out setup/x.npy
    cp setup/x.npy rough.npy
    starmg "${solve[@]}" --source point --load setup --guess setup/x.npy --out setup/x.npy
    is 'a > 0 && a < 1e-3' "$(npy error rough.npy setup/x.npy)"
}

writes_numpy_under_no_other_name() {
    refuses ".lime names another format" solve "${endless[@]}" "${clover[@]}" --source point --out prop.lime
    ranks=2 refuses ".NERSC names another format" gauge "${endless[@]}" --out U.NERSC
    echo BEGIN_HEADER >conf.1000
    refuses "another format than NumPy's" gauge "${endless[@]}" --out conf.1000
    for run in first second; do
        echo "the $run write under a name that promises no format"
        starmg gauge --gauge U.npy --out U.b6.0
    done
    matches U.b6.0 U.npy 0
}

finds_obstacles_first() {
    mkfifo pipe
    ln -s absent/U.npy dangling.npy
    refuses "pipe: is not a regular file" gauge "${endless[@]}" --out pipe
    refuses "dangling.npy: .*follow the link" gauge "${endless[@]}" --out dangling.npy
    refuses "dangling.npy" solve "${endless[@]}" "${clover[@]}" --source point \
        --save dangling.npy/a
}

keeps_what_is_not_its_own() {
    mkdir project
    echo '{"name": "notes"}' >project/manifest.json
    ranks=2 refuses "project/manifest.json" coarsen "${endless[@]}" "${clover[@]}" \
        --block 2x2x2x2 --nvec 2 --out project
    cp -r --no-preserve=mode "$stored/hierarchy-1" later
    sed -i 's/"version": 1/"version": 99/' later/hierarchy.json
    refuses "version 99" solve "${endless[@]}" "${clover[@]}" --source point --save later
}

# while_a_load_waits COMMAND...
# The lock is held until the run has said that it waits, and the command has ended.
while_a_load_waits() {
    local lock run
    exec {lock}<setup
    flock "$lock"
    rm -f waiting silent
    "$program" "${solve[@]}" --source point --load setup --json >loaded 2>waiting {lock}<&- &
    run=$!
    timeout 60 sh -c 'until grep -qs "setup: waiting" waiting; do sleep 0.1; done' || touch silent
    "$@"
    exec {lock}<&-
    wait "$run"
    [[ ! -e silent ]] || fail "it waited in silence"
}

# One run ends while the other has yet to open its files.
shares_no_temporary_files() {
    mkdir temporary
    export TMPDIR=$PWD/temporary
    while_a_load_waits starmg info
    equal "" "$(grep -v "setup: waiting" waiting)" "other messages"
    equal "" "$(find temporary -name 'starmg-mpi-*')" "what is left"
}

check "inputs" make_inputs
check "the gauge file, under any of its names" keeps_the_gauge_file
check "every other input file" keeps_every_input_file
check "the operator of --from" keeps_a_coarse_operator
check "inputs that lie in an output directory" keeps_inputs_that_lie_in_the_output
check "the setups of --load and --save" keeps_a_setup
check "a foreign manifest, and a later version" keeps_what_is_not_its_own
check "a setup and a guess may be renewed in place" renews_its_own_results
check "a locked directory" while_a_load_waits true
check "two runs at once, without mpirun" shares_no_temporary_files
check "the name of another format" writes_numpy_under_no_other_name
check "a pipe, and a link that leads nowhere" finds_obstacles_first
finish
