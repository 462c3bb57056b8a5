#!/usr/bin/env bash
# The public headers: each stands alone, and all that an earlier release declared is still there.
here=$(realpath "$(dirname "$0")")
library=$PWD/.libs/libstarmg.so
# shellcheck source=tests/support/cli.sh
. "$here/support/cli.sh"
read -ra flags <<<"-Wall -Wextra -Werror -I$here/../include -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $STARMG_MPI_CPPFLAGS"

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
        $1 == "inline" {
            match($0, /starmg_[a-z0-9_]+\(/)
            name = substr($0, RSTART, RLENGTH - 1)
            printf "%s(*kept_%s)%s = %s;\n", substr($0, 8, RSTART - 8), name,
                substr($0, RSTART + RLENGTH - 1, length($0) - RSTART - RLENGTH + 1), name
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
    as_assertions "$1" | cc -x c "${flags[@]}" -include starmg.h -include starmg/spinor.h \
        -fsyntax-only -
    equal "" "$(comm -23 <(grep -vE "^(typedef|inline)" "$1" | grep -oE 'starmg_\w+\(' | tr -d '(' | sort) \
        <(nm --dynamic --defined-only --just-symbols "$library" | sort))" "missing functions"
}

# A program that clears every stored member, and looks for others among the bytes up to the last.
as_padding_check() {
    awk '
        BEGIN { print "int main(void) {" }
        $1 == "struct" {
            printf "{ %s s; memset(&s, 1, sizeof s); __builtin_clear_padding(&s);\n", $2
            for (i = 3; i <= NF && split($i, is, ":"); i++)
                printf "memset(&s.%s, 0, sizeof s.%s);\n", is[1], is[1]
            printf "if (memchr(&s, 1, %d)) puts(\"%s\"); }\n", int((is[2] + is[3] + 7) / 8) * 8, $2
        }
        END { print "}" }' "$1"
}

# Older programs need not have cleared their padding, so no new member may lie there.
keeps_its_padding() {
    cc -E - <<<$'#if !__has_builtin(__builtin_clear_padding)\n#error\n#endif' >/dev/null ||
        skip "the compiler cannot tell padding"
    as_padding_check "$1" |
        cc -x c "${flags[@]}" -include starmg.h -include stdio.h -include string.h -o padding -
    equal "" "$(./padding)" "structs with a member in their former padding"
}

check "each header is C99" stands_alone c c99
check "each header is C++11" stands_alone c++ c++11
check "the version macros" states_the_version
for release in "$here"/stored/interface-*.txt; do
    check "$(basename "$release") still holds" keeps "$release"
    check "$(basename "$release") keeps its padding" keeps_its_padding "$release"
done
finish
