# Tests of the starmg program.
