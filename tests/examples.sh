#!/bin/sh
# Each example succeeds, and prints the same on one rank and on two.
set -u
folder=${STARMG_EXAMPLES:-examples}
export STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1 ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"

cases=0
for source in "$(dirname "$0")"/../examples/*.c; do
    name=$(basename "$source" .c)
    cases=$((cases + 1))
    # shellcheck disable=SC2086 # the flags are a list of words
    if alone=$("$folder/$name") && [ -n "$alone" ] &&
        [ "$alone" = "$("${MPIRUN:-mpirun}" --allow-run-as-root --oversubscribe --bind-to none \
            --mca mpi_yield_when_idle 1 ${STARMG_MPIRUN_FLAGS-} -n 2 "$folder/$name" </dev/null)" ]; then
        echo "ok $cases - $name"
    else
        echo "not ok $cases - $name"
    fi
    echo "$alone" | sed 's/^/# /'
done
echo "1..$cases"
