# Tests of what comes before any work: the scripts that find a toolchain, and StarPU's first run.

setup_tests = tests/calibration.sh tests/toolchain.sh
TESTS += $(setup_tests)
EXTRA_DIST += $(setup_tests) tests/support/launch.sh

if HAVE_CUDA
check_PROGRAMS += tests/tools/gpu_contexts
tests_tools_gpu_contexts_LDADD = libstarmg.la $(CUDA_LIBS) $(MPI_LIBS)
tests_tools_gpu_contexts_LDFLAGS = -no-install $(CUDA_RPATH)
endif
