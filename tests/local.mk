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
	tests/reference/coarsen.c tests/reference/coarsen.h \
	tests/reference/field.c tests/reference/field.h \
	tests/reference/links.c tests/reference/links.h \
	tests/reference/operators.c tests/reference/operators.h \
	tests/reference/pool.c tests/reference/pool.h \
	tests/reference/stencil.c tests/reference/stencil.h \
	tests/reference/transfer.c tests/reference/transfer.h \
	tests/support/compare.c tests/support/compare.h \
	tests/support/context.c tests/support/context.h \
	tests/support/fields.c tests/support/fields.h \
	tests/support/harness.c tests/support/harness.h \
	tests/support/level.c tests/support/level.h \
	tests/support/model.c tests/support/model.h \
	tests/support/suite.h

suites = tests/fields tests/apply tests/transfer tests/coarsen tests/levels tests/properties \
	tests/identities tests/quda tests/stages tests/bits tests/bad_data tests/bad_arguments
check_PROGRAMS += $(suites)
TESTS += $(suites)

tests_fields_CPPFLAGS = $(test_cppflags)
tests_fields_LDADD = $(test_ldadd)
tests_apply_CPPFLAGS = $(test_cppflags)
tests_apply_LDADD = $(test_ldadd)
tests_transfer_CPPFLAGS = $(test_cppflags)
tests_transfer_LDADD = $(test_ldadd)
tests_coarsen_CPPFLAGS = $(test_cppflags)
tests_coarsen_LDADD = $(test_ldadd)
tests_levels_CPPFLAGS = $(test_cppflags)
tests_levels_LDADD = $(test_ldadd)
tests_properties_CPPFLAGS = $(test_cppflags)
tests_properties_LDADD = $(test_ldadd)
tests_identities_CPPFLAGS = $(test_cppflags)
tests_identities_LDADD = $(test_ldadd)
tests_quda_CPPFLAGS = $(test_cppflags)
tests_quda_LDADD = $(test_ldadd)
tests_stages_CPPFLAGS = $(test_cppflags)
tests_stages_LDADD = $(test_ldadd)
tests_bits_CPPFLAGS = $(test_cppflags)
tests_bits_LDADD = $(test_ldadd)
tests_bad_data_CPPFLAGS = $(test_cppflags)
tests_bad_data_LDADD = $(test_ldadd)
tests_bad_arguments_CPPFLAGS = $(test_cppflags)
tests_bad_arguments_LDADD = $(test_ldadd)
endif
