# STARMG_MPI
#
# Finds the MPI that the user means: that of MPI_CFLAGS and MPI_LIBS, or else of MPICC, or else of
# the mpicc on PATH, or else pkg-config's Open MPI. Sets what STARMG_PACKAGE sets, and MPIRUN.
AC_DEFUN([STARMG_MPI], [
AC_ARG_VAR([MPICC], [compiler wrapper of the MPI to use @<:@mpicc@:>@])
AC_ARG_VAR([MPIRUN], [launcher of that MPI, for the tests @<:@the one beside MPICC@:>@])
AS_IF([test -n "$MPICC"],
    [wrapper=$(command -v "$MPICC") || AC_MSG_ERROR([there is no compiler $MPICC])
     MPICC=$wrapper],
    [test -z "$MPI_LIBS"], [AC_PATH_PROG([MPICC], [mpicc])])
AS_IF([test -z "$MPI_LIBS" && test -n "$MPICC"], [
    MPI_LIBS=$("$srcdir/build-aux/mpi-flags" "$MPICC" libs) ||
        AC_MSG_ERROR([$MPICC -show does not give the flags of MPI; set MPI_CFLAGS and MPI_LIBS])
    : "${MPI_CFLAGS:=$("$srcdir/build-aux/mpi-flags" "$MPICC" cflags)}"
])
AS_IF([test -z "$MPI_LIBS"], [PKG_CHECK_MODULES([MPI], [ompi-c], [],
    [AC_MSG_ERROR([there is no MPI; put its mpicc on PATH, or set MPICC])])])
STARMG_DERIVED_FLAGS([MPI])

AC_MSG_CHECKING([for MPI 3])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS" LIBS="$MPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
#if MPI_VERSION < 3
#error "too old"
#endif]], [[return MPI_Finalize();]])], [AC_MSG_RESULT([$MPI_LIBS])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([no MPI 3 or later links with $MPI_LIBS (see config.log); set MPICC])])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS

dnl So mpicc.mpich leads to mpirun.mpich, and /opt/mpi/bin/mpicc to /opt/mpi/bin/mpirun.
beside=$(echo "$MPICC" | sed -n 's|mpicc\(@<:@^/@:>@*\)$|mpirun\1|p')
test -x "$beside" || beside=mpirun
: "${MPIRUN:=$beside}"
])

# STARMG_CHECK_STARPU_MPI
#
# Stops if StarPU was built with another MPI than that of STARMG_MPI.
AC_DEFUN([STARMG_CHECK_STARPU_MPI], [
CC="$CC $LDFLAGS" PKG_CONFIG=$PKG_CONFIG "$srcdir/build-aux/starpu-has-mpi" $MPI_LIBS ||
    AC_MSG_ERROR([StarPU needs the same MPI; set MPICC to the one that built it, or run ./bootstrap])
])
