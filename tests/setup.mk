# Tests of what comes before any work: the scripts that find a toolchain, and StarPU's first run.

setup_tests = tests/calibration.sh tests/toolchain.sh
TESTS += $(setup_tests)
EXTRA_DIST += $(setup_tests) tests/support/launch.sh

if HAVE_CUDA
check_PROGRAMS += tests/tools/gpu_contexts
tests_tools_gpu_contexts_LDADD = libstarmg.la $(CUDA_LIBS) $(MPI_LIBS)
tests_tools_gpu_contexts_LDFLAGS = -no-install $(CUDA_RPATH)
endif

# Nothing may be preloaded ahead of the sanitizers. The -rpath makes libtool build a shared library.
if !SANITIZERS
check_LTLIBRARIES += tests/support/yield.la
tests_support_yield_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)
tests_support_yield_la_LIBADD = -ldl
test_environment += STARMG_TEST_YIELD='$(abs_builddir)/tests/support/.libs/yield.so'
endif
