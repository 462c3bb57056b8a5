#!/bin/sh
# Each example succeeds, and prints the same on one rank and on two.
set -u
folder=${STARMG_EXAMPLES:-examples}
export STARPU_WORKERS_NOBIND=1 STARPU_MPI_NOBIND=1 ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"

cases=0
for source in "$(dirname "$0")"/../examples/*.c; do
    name=$(basename "$source" .c)
    cases=$((cases + 1))
    if alone=$("$folder/$name") && [ -n "$alone" ] &&
        [ "$alone" = "$("$(dirname "$0")/support/launch.sh" -n 2 "$folder/$name" </dev/null)" ]; then
        echo "ok $cases - $name"
    else
        echo "not ok $cases - $name"
    fi
    echo "$alone" | sed 's/^/# /'
done
echo "1..$cases"
