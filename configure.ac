# Finds the libraries and compilers that StarMG builds with. docs/building.md lists the options.
AC_PREREQ([2.69])
AC_INIT([StarMG], [0.1.0], [], [starmg])
AC_CONFIG_SRCDIR([include/starmg.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST

# The CUDA and lint rules need GNU make.
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# Autoconf's default -O2 would come after the kernels' -O3 and undo it.
: "${CFLAGS=-g}"
AC_PROG_CC

dnl The kernels use GCC's vector extensions. NVIDIA's nvc, which the HPC SDK's modules put in CC,
dnl calls itself a GCC.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if defined __NVCOMPILER || defined __INTEL_COMPILER || \
    !(__clang_major__ >= 14 || __GNUC__ >= 11)
#error "another compiler"
#endif]])], [], [AC_MSG_ERROR([$CC is not GCC 11, Clang 14 or a later one of them; set CC])])

AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
AS_IF([test "$enable_shared" = no], [AC_MSG_ERROR([libstarmg is a shared library only])])

dnl With AVX enabled, GCC 12.2 can pass the constant struct {1, 1, 0, 0} as {1, 1, 1, 1}: it takes it
dnl for a broadcast from an integer register. The flag rules such broadcasts out.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ != 12 || !defined __x86_64__
#error "another compiler"
#endif]])], [AC_SUBST([COMPILER_CFLAGS], ['-mtune-ctrl=^inter_unit_moves_to_vec'])])

dnl Valgrind 3.19 cannot read Clang's DWARF 5, so debugging information is in DWARF 4.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#ifndef __clang__
#error "another compiler"
#endif]])], [COMPILER_CFLAGS=-fdebug-default-version=4])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])], [], [enable_werror=no])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [check addresses and undefined behaviour; for tests])],
    [], [enable_sanitizers=no])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])

dnl Sanitized kernels are slow to compile, and all instruction sets share their source.
AS_CASE([$host_cpu:$enable_sanitizers], [x86_64:no], [x86_kernels=yes], [x86_kernels=no])
AS_IF([test $x86_kernels = yes],
    [AC_DEFINE([HAVE_X86_KERNELS], [1], [Define if the AVX2 and AVX-512 kernels are built.])])
AM_CONDITIONAL([HAVE_X86_KERNELS], [test $x86_kernels = yes])

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
STARMG_MPI
STARMG_PACKAGE([STARPU], [starpumpi-1.4 >= 1.4.7 starpu-1.4 >= 1.4.7])
STARMG_CHECK_STARPU_MPI
AC_SUBST([STARPU_BINDIR], [$($PKG_CONFIG --variable=exec_prefix starpu-1.4)/bin])
STARMG_PACKAGE([HWLOC], [hwloc >= 2.2])
STARMG_PACKAGE([ZLIB], [zlib])
STARMG_PACKAGE([JANSSON], [jansson >= 2.11])
STARMG_PACKAGE([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
STARMG_CUDA
STARMG_NCCL

dnl As released, StarPU ends its first measurement of a node by resetting the GPUs. With
dnl build-aux/starpu-patches it resets only those that nobody uses, and its headers say so.
AC_MSG_CHECKING([whether StarPU resets GPUs])
starpu_library=$($PKG_CONFIG --variable=libdir starpu-1.4)/libstarpu-1.4.so
starpu_headers=$($PKG_CONFIG --variable=starpu_includedir starpu-1.4)
AS_IF([$NM -D "$starpu_library" | grep cudaDeviceReset >/dev/null &&
    ! grep STARPU_BUS_KEEPS_CUDA_CONTEXTS "$starpu_headers/starpu_perfmodel.h" >/dev/null],
    [resets_gpus=1; AC_MSG_RESULT([yes])], [resets_gpus=0; AC_MSG_RESULT([no])])
AC_DEFINE_UNQUOTED([STARPU_RESETS_GPUS], [$resets_gpus], [1 if StarPU resets GPUs that are in use.])

AC_CONFIG_FILES([Makefile packaging/starmg.pc])
AC_OUTPUT

AS_IF([test "$with_cuda" = yes], [AC_MSG_NOTICE([CUDA kernels for: $with_cuda_arch; NCCL: $with_nccl])],
    [AC_MSG_NOTICE([CPU kernels only: $cuda_obstacle])])
AS_IF([test "$have_check" = no], [AC_MSG_NOTICE([Check is missing; only "make check" needs it])])
