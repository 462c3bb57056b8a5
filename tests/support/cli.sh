# shellcheck shell=bash
# Sourced by the tests of the starmg program. A case is a function that stops at its first failing
# command; `check` runs it in the script's scratch directory and prints its TAP line.
#
#     STARMG               the program; ./starmg by default
#     STARMG_TEST_TOOLS    where json and npy are; ./tests/tools by default
#     STARMG_DATA          outside data; cases that need it are skipped without it
#     STARMG_TEST_TIMEOUT  seconds that one run may take
#     MPIRUN, STARMG_MPIRUN_FLAGS  as for launch.sh
set -u -o pipefail
shopt -s inherit_errexit

readonly skipped=77
program=$(realpath -e "${STARMG:-./starmg}") || exit
tools=$(realpath -e "${STARMG_TEST_TOOLS:-tests/tools}") || exit
data=$(realpath -m "${STARMG_DATA:-no-data}")
# shellcheck disable=SC2034 # for the scripts: files that earlier releases wrote
stored=$(realpath "$(dirname "$0")/stored")
launch=$(realpath "$(dirname "$0")/support/launch.sh")
mpirun_flags=()

scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Open MPI starts in a third of the time if it looks for no network and starts no daemon.
export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_ess_singleton_isolated=1
export TMPDIR=$scratch STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1 STARMG_POISON=1 LC_ALL=C

# Open MPI's own leaks would drown the program's. The C suites look for those of the library.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0

unset ranks
cases=0
failures=0

# check TITLE COMMAND...
check() {
    local title=$1
    shift
    (
        set -e
        "$@"
    ) >"$scratch/log" 2>&1 </dev/null
    case $? in
    0) echo "ok $((++cases)) - $title" ;;
    "$skipped") echo "ok $((++cases)) - $title # SKIP $(tail -n 1 "$scratch/log")" ;;
    *)
        echo "not ok $((++cases)) - $title"
        sed 's/^/# /' "$scratch/log"
        failures=$((failures + 1))
        ;;
    esac
}

finish() {
    echo "1..$cases"
    ((failures == 0))
}

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit "$skipped"
}

is_open_mpi() {
    [[ $("${MPIRUN:-mpirun}" --version) =~ Open\ MPI|OpenRTE ]]
}

needs_data() {
    [[ -r $data/$1 ]] || skip "no $1 under STARMG_DATA"
}

# ends_with STATUS ARGUMENT...
# Runs the program, under mpirun if $ranks is set, and leaves its output in the files stdout and
# stderr. Each rank records its own status, so that mpirun stops none of them and adds no text.
ends_with() {
    local expected=$1 launcher=() statuses
    shift
    echo "${ranks:+on $ranks ranks: }starmg $*"
    [[ -z ${ranks-} ]] || launcher=("$launch" "${mpirun_flags[@]}" -n "$ranks")
    : >statuses
    # shellcheck disable=SC2016 # the inner shell expands these
    timeout "${STARMG_TEST_TIMEOUT:-300}" "${launcher[@]}" \
        sh -c '"$@"; echo $? >>statuses' sh "$program" "$@" >stdout 2>stderr ||
        echo "the launch ended with status $?" >>statuses
    cat stderr
    statuses=$(sort statuses | uniq -c | tr -s ' \n' ' ')
    equal " ${ranks:-1} $expected " "$statuses" "count and status of the ranks"
}

starmg() {
    ends_with 0 "$@"
}

# stops_with STATUS PATTERN ARGUMENT...
# The only output is one line on standard error, which matches the extended regular expression.
stops_with() {
    local status=$1 pattern=$2
    shift 2
    ends_with "$status" "$@"
    equal 1 "$(grep -c '' stderr)" "lines on standard error"
    holds stderr "^starmg: .*$pattern"
    [[ ! -s stdout ]] || fail "there is standard output: $(<stdout)"
    [[ ! -e unwritten ]] || fail "the output was written"
    equal "" "$(find . -name '.starmg-*')" "temporary files"
}

# refuses PATTERN ARGUMENT...
# Give `--out unwritten` to show that no output is left.
refuses() {
    stops_with 2 "$@"
}

# A member of the JSON object that the latest run printed.
result() {
    json stdout "$@"
}

json() {
    "$tools/json" "$@"
}

npy() {
    "$tools/npy" "$@"
}

# equal EXPECTED ACTUAL [WHAT]
equal() {
    [[ $1 == "$2" ]] || fail "${3:-value}: expected '$1', found '$2'"
}

# holds FILE PATTERN
holds() {
    grep -qaE -- "$2" "$1" || fail "nothing in $1 matches '$2': $(head -c 1000 "$1" | tr -d '\0')"
}

# is CONDITION NUMBER...
# An awk condition on up to four finite numbers, which it knows as a, b, c and d.
is() {
    local condition=$1 number
    shift
    for number; do
        [[ $number =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || fail "'$number' is not a finite number"
    done
    awk -v a="$1" -v b="${2-}" -v c="${3-}" -v d="${4-}" "BEGIN { exit !($condition) }" ||
        fail "$condition is false for $*"
}

# near ACTUAL EXPECTED TOLERANCE
near() {
    is 'a - b <= c && b - a <= c' "$@"
}

# matches ACTUAL.npy EXPECTED.npy TOLERANCE, in the relative Frobenius norm
matches() {
    echo "comparing $1 with $2"
    is 'a <= b' "$(npy error "$1" "$2")" "$3"
}

differs() {
    is 'a > 1e-3' "$(npy error "$1" "$2")"
}

# has_layout FILE.npy c8|c16 SHAPE
has_layout() {
    holds "$1" "$2', 'fortran_order': False, 'shape': \($3\)"
}

# passes_galerkin LIMIT, in the latest run
passes_galerkin() {
    is 'a > 0 && a <= b' "$(result galerkin_error)" "$1"
}

# overwrite FILE OFFSET BYTES, with the bytes as printf's %b takes them
overwrite() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# generate_links XxYxZxT FILE
generate_links() {
    starmg gauge --generate "$1" --sweeps 4 --out "$2"
}
