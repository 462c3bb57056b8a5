#!/bin/sh
# launch.sh [FLAG...] -n RANKS COMMAND...
#
# mpirun for the tests, of Open MPI or MPICH: it starts more ranks than there are cores, also as root.
#
#     MPIRUN               the launcher; mpirun by default
#     STARMG_MPIRUN_FLAGS  more flags for it
#     STARMG_TEST_YIELD    the library built from yield.c, without which MPICH is slow on shared cores
launcher=${MPIRUN:-mpirun}
case $("$launcher" --version 2>&1) in
*"Open MPI"* | *OpenRTE*) set -- --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 "$@" ;;
*HYDRA*) [ ! -f "${STARMG_TEST_YIELD-}" ] || set -- -genv LD_PRELOAD "$STARMG_TEST_YIELD" "$@" ;;
esac
# shellcheck disable=SC2086 # the flags are a list of words
exec "$launcher" ${STARMG_MPIRUN_FLAGS-} "$@"
