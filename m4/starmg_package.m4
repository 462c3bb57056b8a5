# STARMG_PACKAGE(PREFIX, MODULES, [IF-FOUND], [IF-MISSING])
#
# PKG_CHECK_MODULES, and two more variables. PREFIX_CPPFLAGS names the headers as system headers,
# so that warnings are about our code alone. PREFIX_RPATH has libtool record the libraries'
# directories, so that an installed copy needs no LD_LIBRARY_PATH.
AC_DEFUN([STARMG_PACKAGE], [
PKG_CHECK_MODULES([$1], [$2], [$3], [$4])
STARMG_DERIVED_FLAGS([$1])
])

# STARMG_DERIVED_FLAGS(PREFIX)
#
# Sets those two variables from PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([STARMG_DERIVED_FLAGS], [
AC_SUBST([$1_CPPFLAGS], [$(echo " $$1_CFLAGS" | sed 's/ -I/ -isystem /g')])
STARMG_RPATH([$1])
])

# STARMG_RPATH(PREFIX)
#
# Sets PREFIX_RPATH to a -R flag for each -L flag in PREFIX_LIBS.
AC_DEFUN([STARMG_RPATH], [
AC_SUBST([$1_RPATH], [""])
for flag in $$1_LIBS; do
    AS_CASE([$flag], [-L*], [AS_VAR_APPEND([$1_RPATH], [" -R${flag@%:@-L}"])])
done
])
