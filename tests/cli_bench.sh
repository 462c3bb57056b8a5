#!/usr/bin/env bash
# starmg bench.
bench=$(realpath "$(dirname "$0")/../bench")
# shellcheck source=tests/support/cli.sh
. "$(dirname "$0")/support/cli.sh"

small=(--lattice 4x4x4x8 --nvec 4 --repeat 3)

# has_timings [KEY...], of the object that the keys lead to in the latest run
has_timings() {
    is '0 < a && a <= b && b <= c' "$(result "$@" min_ms)" "$(result "$@" median_ms)" \
        "$(result "$@" max_ms)"
    is 'a > 0 && b > 0 && c > 0' "$(result "$@" gbytes_per_second)" "$(result "$@" gflops)" \
        "$(result "$@" peak_bytes)"
}

# times_kernel BENCHMARK KERNEL [OPTION...]
times_kernel() {
    starmg bench "$1" --kernel "$2" "${small[@]}" "${@:3}" --json
    equal "\"$2\"" "$(result kernel)"
    equal 3 "$(result samples)"
    has_timings
}

has_defaults() {
    starmg bench coarsen --lattice 4x4x4x8 --json
    equal '"coarsen" "clover" "single" [4,4,4,4] 24' \
        "$(result kernel) $(result operator) $(result precision) $(result block) $(result nvec)"
    has_timings
    passes_galerkin 2e-6
}

# Every row of the published table, on a small lattice and without the work that a solve takes.
makes_the_table() {
    sed -E '/solve --/d; s/--lattice [^ ]*/--lattice 4x4x4x8/; s/--block [^ ]*//; s/$/ --repeat 1/' \
        "$bench/rows.txt" >rows.txt
    STARMG=$program "$bench/table" rows.txt >table.md
    equal "$(grep -c '^[^#]' rows.txt)" "$(awk -F '|' '$3 + 0 > 0' table.md | wc -l)" "timed rows"
    holds table.md '^\| clover \| [0-9.]+ \| 115.8 \| 1.2 \|'
}

projects_to_many_gpus() {
    STARMG=$program LATTICE=4x4x4x4 SCHWARZ='--smoother schwarz' "$bench/project" --sweeps 1 --repeat 1 >table.md
    holds table.md '^\| solve \| [0-9]+ \| [0-9]+ \| [1-9][0-9]* \|'
    is 'a > b' "$(awk -F '|' '$2 == 1024 { print $4 + 0 }' table.md)" "$(awk -F '|' '$2 == 8 { print $4 + 0 }' table.md)"
}

draws_the_chart() {
    printf '| Work | ms | QUDA |\n|---|---|---|\n| a<b | 2 | 8 |\n| c | 2 | 1 |\n| d | 2 |  |\n' |
        "$bench/chart" >chart.svg
    equal "a&lt;b 4.0 c 0.50" "$(sed -nE 's/<text.*(end|start)">(.*)<.*/\2/p' chart.svg | xargs)"
}

# Wilson's hopping term takes 1320 flops a site.
rates_describe_one_call() {
    times_kernel apply operator --operator wilson
    is 'a * b * 1e6 / 512 >= 1320 && a * b * 1e6 / 512 < 1500' "$(result gflops)" \
        "$(result median_ms)"
}

has_a_row_for_every_coarsening() {
    local row=0 other
    starmg bench coarsen "${small[@]}" --operator all --json
    for operator in wilson clover twisted-mass twisted-clover staggered asqtad hisq coarse; do
        case $operator in
        staggered | asqtad | hisq) other=kd ;;
        *) other=even-odd ;;
        esac
        for coarsening in plain $other; do
            equal "\"$operator\" \"$coarsening\"" \
                "$(result rows $row operator) $(result rows $row coarsening)"
            is 'a > 0 && a < 2e-6' "$(result rows $row galerkin_error)"
            has_timings rows $((row++))
        done
    done
}

prints_a_table() {
    starmg bench apply "${small[@]}" --operator all
    holds stdout 'median ms +min ms +max ms +GB/s +Gflop/s +peak MiB$'
    equal 10 "$(grep -cE '^[a-z-]+ +[0-9x]+( +[0-9]+\.[0-9]+){6}$' stdout)" "rows"
}

coarse_operator_takes_many_colours() {
    starmg bench apply --lattice 1x1x1x2 --operator coarse --nvec 100 --repeat 1 --json
    equal 100 "$(result nvec)"
    has_timings
}

# times_every_kernel BENCHMARK COUNT [OPTION...]
times_every_kernel() {
    starmg bench "$1" --lattice 4x4x4x8 --kernel all --repeat 1 "${@:3}"
    equal "$2" "$(grep -cE '^[a-z0-9-]+ +[0-9x]+( +[0-9]+\.[0-9]+){6}$' stdout)" "rows"
}

# moves BYTES BENCHMARK [OPTION...]: that many on a 4^4 lattice in each call, or up to 3% more
moves() {
    STARMG_TILE=4x4x4x4 starmg bench "${@:2}" --lattice 4x4x4x4 --repeat 2 --json
    is 'a * b * 1e6 >= 0.999 * c && a * b * 1e6 < 1.03 * c' "$(result gbytes_per_second)" \
        "$(result median_ms)" "$1"
}

compares_schedulers() {
    starmg bench coarsen "${small[@]}" --schedulers all --json
    equal '"heteroprio"' "$(result rows 9 scheduler)"
    is 'a + b > 0' "$(result rows 9 per_rank cpu_tasks)" "$(result rows 9 per_rank cuda_tasks)"
    ranks=2 starmg bench apply "${small[@]}" --schedulers Eager,dmdas
    equal "eager dmdas" "$(awk '/ 4x4x4x8 / { print $1 }' stdout | xargs)" "rows"
}

compares_schedulers_on_a_solve() {
    starmg bench solve --lattice 4x4x4x4 --sweeps 1 --kappa 0.12 --solver bicgstab --repeat 1 \
        --schedulers all --json
    equal "$(result rows 0 iterations)" "$(result rows 9 iterations)"
    has_timings rows 9
}

times_a_solve_on_the_device() {
    starmg bench solve --lattice 4x4x4x4 --sweeps 1 --kappa 0.12 --solver cg --repeat 1 --kernel on-device --json
    is 'a > 0 && b > 0' "$(result median_ms)" "$(result iterations 0)"
}

counts_messages() {
    ranks=2 starmg bench apply --lattice 4x4x4x8 --ranks 1x1x1x2 --repeat 2 --submission --json
    is 'a >= 2 && b == 2 * 64 * 48' "$(result per_rank messages)" "$(result per_rank message_bytes)"
}

check "defaults" has_defaults
check "a table of schedulers" compares_schedulers
check "a table of schedulers for a solve" compares_schedulers_on_a_solve
check "a solve without the copies" times_a_solve_on_the_device
check "a projection to many GPUs" projects_to_many_gpus
check "the messages of a rank" counts_messages
check "an unknown scheduler" refuses "fastest" bench apply "${small[@]}" --schedulers lws,fastest
check "schedulers for every operator" refuses "one operator" bench apply --lattice 4x4x4x4 \
    --operator all --schedulers all
check "coarsen, staged and in half precision" times_kernel coarsen coarsen --graph staged \
    --precision half --even-odd
check "orthonormalise" times_kernel coarsen orthonormalise
check "inverse" times_kernel coarsen inverse
check "operator" rates_describe_one_call
check "restrict" times_kernel apply restrict
check "prolong" times_kernel apply prolong
ranks=2 check "coarsen, on 2 ranks" times_kernel coarsen coarsen
ranks=2 check "a Schur form, on 2 ranks" times_kernel apply operator --schur even
check "coarsen --operator all" has_a_row_for_every_coarsening
check "apply --operator all" prints_a_table
check "a coarse operator with N = 100" coarse_operator_takes_many_colours
check "reduce --kernel all" times_every_kernel reduce 36 --nx 3 --ny 3
ranks=2 check "pack --kernel all, on 2 ranks" times_every_kernel pack 6
check "a reduction by QUDA's name" moves $((128 * 96 * 3)) reduce --kernel axpyCGNorm --blocking
check "projected faces" moves $((8 * 64 * (96 + 48))) pack
check "the table of figures" makes_the_table
check "the chart" draws_the_chart
check "an unknown reduction" refuses "--kernel all" bench reduce --lattice 4x4x4x4 --kernel sum
check "an unknown kernel" refuses "operator, restrict or prolong, not 'dslash'" \
    bench apply "${small[@]}" --kernel dslash
check "another kernel's option" refuses "--dagger does not apply to --kernel restrict" \
    bench apply "${small[@]}" --kernel restrict --dagger
check "a lattice beyond the memory" refuses "GiB" bench coarsen --lattice 1024x1024x1024x512
finish
