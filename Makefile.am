# The one Makefile: flags and the library here, each folder's sources in its own local.mk.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_POSIX_C_SOURCE=200809L -D_DEFAULT_SOURCE -I$(srcdir) -I$(srcdir)/include \
	$(MPI_CPPFLAGS) $(NCCL_CPPFLAGS) $(STARPU_CPPFLAGS) $(HWLOC_CPPFLAGS) $(ZLIB_CPPFLAGS) $(JANSSON_CPPFLAGS)

# Contraction is off because results must not depend on where a compiler fuses a multiply and an add.
AM_CFLAGS = -std=c11 -O2 -ffp-contract=off $(COMPILER_CFLAGS) $(warnings)
warnings = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef \
	-Wpointer-arith -Wwrite-strings -Wformat-security -Wold-style-definition
if WERROR
warnings += -Werror
endif
if SANITIZERS
AM_CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

include_HEADERS = include/starmg.h
pkginclude_HEADERS = include/starmg/array.h include/starmg/bindings.h \
	include/starmg/coarsen.h include/starmg/common.h \
	include/starmg/complex.h include/starmg/context.h include/starmg/field.h \
	include/starmg/gamma.h include/starmg/gauge.h include/starmg/halo.h include/starmg/memory.h \
	include/starmg/modes.h include/starmg/names.h include/starmg/operator.h \
	include/starmg/solver.h include/starmg/spinor.h include/starmg/spinor_linear.h \
	include/starmg/spinor_products.h include/starmg/transfer.h include/starmg/vector.h

dist_doc_DATA = CHANGELOG.md CONTRIBUTING.md README.md
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*.*)

# For files that need directories in full, as only make knows them.
substitute = sed $(foreach name,libdir includedir pkgdatadir MPICC PACKAGE_VERSION STARPU_BINDIR,\
	-e 's|@$(name)@|$($(name))|g')

lib_LTLIBRARIES = libstarmg.la
libstarmg_la_SOURCES =
libstarmg_la_LIBADD = $(STARPU_LIBS) $(MPI_LIBS) $(HWLOC_LIBS) $(ZLIB_LIBS) $(JANSSON_LIBS) -lm
libstarmg_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^starmg_' -no-undefined \
	$(library_rpath)
library_rpath = $(STARPU_RPATH) $(MPI_RPATH) $(HWLOC_RPATH) $(ZLIB_RPATH) $(JANSSON_RPATH) \
	$(NCCL_RPATH) $(CUDA_RPATH)

# The fragments append to these.
bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = bootstrap build-aux/build-starpu build-aux/cuda-dir build-aux/fetch-starpu \
	build-aux/install-packages build-aux/mpi-flags build-aux/starpu-has-mpi build-aux/starpu-patches \
	build-aux/download-starpu \
	.clang-format .clang-tidy bench docs tests/layers.sh
TESTS = tests/layers.sh

# Every test, program or script, reports its cases in TAP.
TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
test_environment = STARMG_CONFIGURED_PREFIX='$(prefix)' STARPU_BINDIR='$(STARPU_BINDIR)' NVCC='$(NVCC)' \
	STARMG_MPI_CPPFLAGS='$(MPI_CPPFLAGS)' MPIRUN="$${MPIRUN:-$(MPIRUN)}"
AM_TESTS_ENVIRONMENT = export $(test_environment);

# The configure of `make distcheck` is to find the same StarPU and MPI, and build for the same GPUs.
AM_DISTCHECK_CONFIGURE_FLAGS = PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' MPICC='$(MPICC)' \
	MPI_CFLAGS='$(MPI_CFLAGS)' MPI_LIBS='$(MPI_LIBS)' $(CUDA_CONFIGURE_FLAGS)

include core/local.mk
include cpu/local.mk
include cuda/local.mk
include runtime/local.mk
include codelets/local.mk
include graphs/local.mk
include src/solver/local.mk
include src/io/local.mk
include src/api/local.mk
include src/cli/local.mk
include src/hosts/local.mk
include src/trace/local.mk
include python/local.mk
include packaging/local.mk
include examples/local.mk
include tests/local.mk
include tests/files.mk
include tests/cli.mk
include tests/setup.mk
include tests/fuzz/local.mk
include build-aux/lint.mk
