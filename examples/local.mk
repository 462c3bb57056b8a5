# Programs that use only the installed headers. `make check` runs them alone and on two ranks.

check_PROGRAMS += examples/coarsen examples/mixed_cg
TESTS += tests/examples.sh
EXTRA_DIST += examples/example.h tests/examples.sh

example_libs = libstarmg.la $(MPI_LIBS) -lm
examples_coarsen_LDADD = $(example_libs)
examples_mixed_cg_LDADD = $(example_libs)
