#!/bin/sh
# Halos whose depth changes between calls, on two ranks under Valgrind.
STARMG_TEST_ONLY=halo_depth_may_change_between_calls \
    exec sh "$(dirname "$0")/modes.sh" tests/bits valgrind2
