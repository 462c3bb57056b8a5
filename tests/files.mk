# Tests of the file formats.

if HAVE_CHECK
files_tests = tests/files_gauge tests/files_npy tests/files_operator tests/files_solver
check_PROGRAMS += $(files_tests)
TESTS += $(files_tests)

check_LTLIBRARIES += tests/libfiles.la
tests_libfiles_la_SOURCES = \
	tests/files_scratch.c tests/files_scratch.h \
	tests/files_writers.c tests/files_writers.h
files_ldadd = tests/libfiles.la $(LDADD) $(ZLIB_LIBS)

tests_files_gauge_LDADD = $(files_ldadd)
tests_files_npy_LDADD = $(files_ldadd)
tests_files_operator_LDADD = $(files_ldadd)
tests_files_solver_LDADD = $(files_ldadd)
endif
