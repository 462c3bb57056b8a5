#!/usr/bin/env bash
# The public headers: each stands alone, and all that an earlier release declared is still there.
here=$(realpath "$(dirname "$0")")
library=$PWD/.libs/libstarmg.so
# shellcheck source=tests/support/cli.sh
. "$here/support/cli.sh"
read -ra flags <<<"-Wall -Wextra -Werror -I$here/../include -DOMPI_SKIP_MPICXX $STARMG_MPI_CPPFLAGS"

# stands_alone LANGUAGE STANDARD. The two that spinor.h includes once for each precision cannot.
stands_alone() {
    local header
    for header in "$here"/../include/starmg.h "$here"/../include/starmg/*.h; do
        [[ $header == */spinor_*.h ]] ||
            cc -x "$1" -std="$2" -pedantic "${flags[@]}" -fsyntax-only - <<<"#include \"$header\""
    done
}

states_the_version() {
    local macros
    macros=$(cc "${flags[@]}" -include starmg/common.h -E -P - \
        <<<"STARMG_VERSION_MAJOR STARMG_VERSION_MINOR STARMG_VERSION_PATCH" | tail -n 1)
    starmg --version
    equal "starmg ${macros// /.}" "$(<stdout)"
}

# Turns a stored interface into C that compiles only if it still holds.
as_assertions() {
    awk '
        /^#/ { next }
        $1 == "struct" {
            for (i = 3; i <= NF && split($i, is, ":"); i++)
                printf "_Static_assert(offsetof(%s, %s) == %d && sizeof((%s *)0)->%s == %d, \"%s\");\n",
                    $2, is[1], is[2], $2, is[1], is[3], $2 " " $i
            next
        }
        $1 == "enum" {
            for (i = 2; i <= NF && split($i, is, ":"); i++)
                printf "_Static_assert(%s == %d, \"%s\");\n", is[1], is[2], $i
            next
        }
        { print }' "$1"
}

keeps() {
    as_assertions "$1" | cc -x c "${flags[@]}" -include starmg.h -fsyntax-only -
    equal "" "$(comm -23 <(grep -v ^typedef "$1" | grep -oE 'starmg_\w+\(' | tr -d '(' | sort) \
        <(nm --dynamic --defined-only --just-symbols "$library" | sort))" "missing functions"
}

check "each header is C99" stands_alone c c99
check "each header is C++11" stands_alone c++ c++11
check "the version macros" states_the_version
for release in "$here"/stored/interface-*.txt; do
    check "$(basename "$release") still holds" keeps "$release"
done
finish
