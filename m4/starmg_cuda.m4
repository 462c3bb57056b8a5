# STARMG_CUDA
#
# Decides whether CUDA kernels are built: they need nvcc and a StarPU with CUDA. Leaves yes or no in
# $with_cuda, and the reason for a no in $cuda_obstacle. Sets HAVE_CUDA (a macro and a conditional),
# NVCC, CUDA_GENCODE, CUDA_LIBS and CUDA_RPATH.
AC_DEFUN([STARMG_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--without-cuda], [build CPU kernels only; --with-cuda insists on CUDA])],
    [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch=LIST], [GPU architectures @<:@"80 90a"@:>@])],
    [], [with_cuda_arch="80 90a"])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [more flags for the CUDA compiler])
AC_ARG_VAR([CUDA_LIBS], [linker flags for the CUDA runtime, overriding the one beside nvcc])

cuda_obstacle=
AS_CASE([$with_cuda],
    [no], [cuda_obstacle="--without-cuda was given"],
    [yes|auto], [_STARMG_CUDA_PROBE],
    [AC_MSG_ERROR([--with-cuda takes no directory; set NVCC=/path/to/nvcc])])

AS_IF([test -z "$cuda_obstacle"], [
    with_cuda=yes
    AC_DEFINE([HAVE_CUDA], [1], [Define if the CUDA kernels are built.])
    cuda_libraries=$("$srcdir/build-aux/cuda-dir" "$NVCC" lib 2>&1) ||
        AC_MSG_ERROR([$cuda_libraries; set NVCC, or use --without-cuda])
    _STARMG_CUDA_GENCODE
    : "${CUDA_LIBS=-L$cuda_libraries -lcudart}"
    STARMG_RPATH([CUDA])
], [test "$with_cuda" = yes], [AC_MSG_ERROR([cannot use CUDA: $cuda_obstacle])], [with_cuda=no])
AS_IF([test "$with_cuda" = no], [NVCC=])
AC_SUBST([CUDA_CONFIGURE_FLAGS], ["--with-cuda=$with_cuda --with-cuda-arch='$with_cuda_arch'"])
AM_CONDITIONAL([HAVE_CUDA], [test "$with_cuda" = yes])
])

AC_DEFUN([_STARMG_CUDA_PROBE], [
AC_PATH_PROG([NVCC], [nvcc])
saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $STARPU_CPPFLAGS"
AC_CHECK_DECL([STARPU_USE_CUDA], [], [cuda_obstacle="this StarPU was built without CUDA"],
    [[#include <starpu_config.h>]])
CPPFLAGS=$saved_CPPFLAGS
AS_IF([test -z "$NVCC"], [cuda_obstacle="nvcc is not on PATH"])
])

# Machine code for each architecture, and PTX of the lowest for cards newer than all of them. A
# suffix, as in 90a, ties code to one architecture, so the PTX goes without it.
AC_DEFUN([_STARMG_CUDA_GENCODE], [
with_cuda_arch=$(echo "$with_cuda_arch" | sed 's/sm_//g; s/,/ /g')
AC_SUBST([CUDA_GENCODE], [""])
for arch in $with_cuda_arch; do
    AS_VAR_APPEND([CUDA_GENCODE], [" -gencode=arch=compute_$arch,code=sm_$arch"])
done
lowest=$(printf '%s\n' $with_cuda_arch | tr -d 'a-z' | sort -n | sed 1q)
AS_VAR_APPEND([CUDA_GENCODE], [" -gencode=arch=compute_$lowest,code=compute_$lowest"])

AC_MSG_CHECKING([whether nvcc compiles for $with_cuda_arch])
echo '__global__ void kernel() {}' >conftest.cu
AS_IF([$NVCC $CUDA_GENCODE $NVCCFLAGS -c conftest.cu >&AS_MESSAGE_LOG_FD 2>&1],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([nvcc failed (see config.log); change --with-cuda-arch or use --without-cuda])])
rm -f conftest.cu conftest.o
])
