# STARMG_NCCL
#
# Looks for NCCL, if CUDA kernels are built: in the prefix that --with-nccl names, or else beside CUDA
# and in the compiler's own paths. Leaves yes or no in $with_nccl. Sets HAVE_NCCL, NCCL_CPPFLAGS,
# NCCL_LIBS and NCCL_RPATH.
AC_DEFUN([STARMG_NCCL], [
AC_ARG_WITH([nccl],
    [AS_HELP_STRING([--with-nccl@<:@=PREFIX@:>@], [insist on NCCL; --without-nccl leaves it out])],
    [], [with_nccl=auto])
AC_SUBST([NCCL_CPPFLAGS], [""])
AC_SUBST([NCCL_LIBS], [-lnccl])
AS_CASE([$with_nccl], [yes|no|auto], [],
    [NCCL_CPPFLAGS="-isystem $with_nccl/include" NCCL_LIBS="-L$with_nccl/lib -l:libnccl.so.2"])
AS_VAR_APPEND([CUDA_CONFIGURE_FLAGS], [" --with-nccl='$with_nccl'"])

found_nccl=no
AS_IF([test "$with_cuda" = yes && test "$with_nccl" != no], [
    AC_MSG_CHECKING([for NCCL 2.13 or later])
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $NCCL_CPPFLAGS $STARPU_CPPFLAGS" LIBS="$NCCL_LIBS $CUDA_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <nccl.h>]], [[return !ncclGetLastError(0);]])],
        [found_nccl=yes])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS
    AC_MSG_RESULT([$found_nccl])
])

AS_CASE([$found_nccl:$with_nccl],
    [yes:*], [AC_DEFINE([HAVE_NCCL], [1], [Define if NCCL can carry faces and sums.])],
    [no:auto|no:no], [NCCL_CPPFLAGS= NCCL_LIBS=],
    [AC_MSG_ERROR([cannot use NCCL: it needs CUDA kernels, nccl.h and libnccl; see config.log])])
with_nccl=$found_nccl
STARMG_RPATH([NCCL])
])
