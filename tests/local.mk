# Check suites and the reference that they compare with. modes.sh runs each program on every kind of
# worker and on several ranks.

STARMG_DATA ?= $(abs_top_srcdir)/../shared/data
export STARMG_DATA

LOG_COMPILER = $(SHELL) $(srcdir)/tests/modes.sh
EXTRA_DIST += tests/modes.sh

# What a test program needs.
test_cppflags = $(AM_CPPFLAGS) $(CHECK_CPPFLAGS)
test_ldadd = tests/libsupport.la libstarmg.la $(CHECK_LIBS) $(MPI_LIBS) -lm

if HAVE_CHECK
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_CPPFLAGS = $(test_cppflags)
tests_libsupport_la_CFLAGS = $(AM_CFLAGS) -O3
tests_libsupport_la_SOURCES = \
	tests/reference/field.c tests/reference/field.h \
	tests/reference/pool.c tests/reference/pool.h \
	tests/support/compare.c tests/support/compare.h \
	tests/support/context.c tests/support/context.h \
	tests/support/fields.c tests/support/fields.h \
	tests/support/harness.c tests/support/harness.h
endif
