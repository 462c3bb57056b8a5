#!/bin/sh
# Runs one test program on each kind of machine, and prints the results as one TAP stream.
#
#     modes.sh PROGRAM [MODE...]
#
# A mode is cpu, gpu or hybrid, with a rank count after it if it runs under mpirun: cpu3, gpu2.
# The modes cpu-self and gpu-self are one rank that exchanges with itself along all axes, on a GPU by
# NCCL. The mode nccl, with a rank count, is gpu with NCCL between the ranks, which is slow.
# The mode twins is one rank that sees its GPU twice.
# Hybrid runs are under eager, which gives both kinds of worker their share of the tasks.
# The mode valgrind is cpu under Valgrind, and must start in the build directory. The modes memcheck,
# racecheck and initcheck are gpu under those tools of compute-sanitizer. A mode is skipped if its
# GPU or Valgrind is absent. The status is zero if nothing failed.
#
#     STARMG_TEST_MODES    the modes, when the command names none
#     STARMG_TEST_ONLY     the tests to run, as name or name[case]; all by default
#     MPIRUN, STARMG_MPIRUN_FLAGS  as for support/launch.sh
set -u

program=${1:?usage: modes.sh PROGRAM [MODE...]}
shift
case $program in */*) ;; *) program=./$program ;; esac
modes=${*:-${STARMG_TEST_MODES:-cpu cpu-self cpu2 cpu3 cpu4 gpu gpu-self hybrid gpu2 twins}}

# The reference allocates whole fields all the time; glibc is to keep their pages.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=1000000000

# A task that reads what nothing has written is to get NaN.
export STARMG_POISON="${STARMG_POISON-1}"

# Open MPI starts sooner if it looks for no network.
export OMPI_MCA_pml="${OMPI_MCA_pml:-ob1}"

checker_flags() {
    # Without a limit, racecheck keeps the records of all queued launches.
    [ "$1" != racecheck ] || echo --force-synchronization-limit 16
    case $1:${program##*/} in
    # StarPU moves buffers that are filled in part, and initcheck would take the copy for a read.
    initcheck:guest | initcheck:memory) echo --check-api-memory-access no ;;
    # These lattices are too large for racecheck to follow every kernel. Only the vector kernels use
    # shared memory differently on a large one.
    racecheck:memory) echo --kernel-name kernel_substring=vector_ ;;
    esac
}

# shellcheck disable=SC2086 # the test names are a list of words
run_mode() (
    device=${1%%[0-9]*}
    ranks=${1#"$device"}
    set -- "$program" ${STARMG_TEST_ONLY-}
    if [ "$device" != "${device%-self}" ]; then
        export STARMG_SELF_EXCHANGE=xyzt STARMG_OVERLAP=1 STARMG_TEST_THOROUGH="${STARMG_TEST_THOROUGH:-0}"
        device=${device%-self}
    fi
    case $device in
    nccl)
        export STARMG_TEST_NEEDS_GPU=1 STARMG_TRANSPORT=nccl NCCL_SOCKET_IFNAME=lo && unset STARPU_NCPU
        # shellcheck disable=SC2016 # each rank's shell expands these
        set -- sh -c 'NCCL_HOSTID=process-$$ exec "$@"' sh "$@"
        device=gpu
        ;;
    cpu) export STARPU_NCUDA=0 ;;
    valgrind)
        command -v valgrind >/dev/null || { echo "1..0 # SKIP no valgrind" && exit; }
        export STARPU_NCUDA=0 STARMG_POISON=0 HWLOC_COMPONENTS=-x86
        set -- ./libtool --mode=execute valgrind --quiet --fair-sched=yes --error-exitcode=9 \
            --suppressions="$(dirname "$0")/valgrind.supp" "$@"
        ;;
    gpu) export STARMG_TEST_NEEDS_GPU=1 && unset STARPU_NCPU ;;
    memcheck | racecheck | initcheck)
        export STARMG_TEST_NEEDS_GPU=1 STARMG_POISON=0 && unset STARPU_NCPU
        # shellcheck disable=SC2046 # a list of words
        set -- $(checker_flags "$device") "$@"
        # StarPU and the library try calls that may fail, and handle that.
        set -- compute-sanitizer --tool "$device" --error-exitcode 9 --report-api-errors no "$@"
        device=gpu
        ;;
    twins) export STARMG_TEST_NEEDS_GPU=1 STARMG_TEST_GPUS=2 STARPU_HOSTNAME=twins && unset STARPU_NCPU ;;
    hybrid) export STARMG_TEST_NEEDS_GPU=1 STARPU_NCPU=8 STARPU_SCHED="${STARPU_SCHED:-eager}" ;;
    *) echo "# unknown mode $1" && exit 2 ;;
    esac
    [ -n "$ranks" ] || exec "$@"

    [ "$device" = gpu ] || export STARPU_NCPU=1
    # On small lattices a GPU would never split its work around an exchange.
    [ "$device" = cpu ] || export STARMG_OVERLAP=1
    export STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1
    exec "$(dirname "$0")/support/launch.sh" -n "$ranks" "$@"
)

result() {
    total=$((total + 1))
    printf '%s %d - %s: %s\n' "$1" $total "$mode" "$2"
    [ "$1" = ok ] || failed=1 failed_here=1
}

# Renumbers the results and puts the mode in their titles, line by line, so that the log of a run
# that hangs shows how far it came. A run that ends early or with a bad status, yet reported no
# failure, counts as one.
merge() {
    total=0 failed=0
    while IFS= read -r line; do
        case $line in
        '@begin '*) mode=${line#* } planned='' failed_here='' ;;
        '@end '*)
            [ "$failed_here" ] || { [ "$planned" ] && [ "${line#* }" = 0 ]; } ||
                result "not ok" "the program stopped with status ${line#* }"
            ;;
        '1..0 # SKIP'*) planned=1 && result ok "all ${line#* }" ;;
        1..*) planned=1 ;;
        'ok '*) result ok "${line#*- }" ;;
        'not ok '*) result "not ok" "${line#*- }" ;;
        '#'*) printf '%s\n' "$line" ;;
        ?*) printf '# %s\n' "$line" ;;
        esac
    done
    echo "1..$total"
    return $failed
}

for mode in $modes; do
    echo "@begin $mode"
    run_mode "$mode" 2>&1 </dev/null
    printf '\n@end %d\n' $?
done | merge
