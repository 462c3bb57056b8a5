# The starmg program. It is linked twice: src/cli/starmg is installed, while ./starmg runs in place
# and, being no libtool script, can be given to debuggers and profilers.

cli_sources = src/cli/main.c
cli_libs = libstarmg.la $(MPI_LIBS) $(JANSSON_LIBS) -lm
cli_rpath = $(MPI_RPATH) $(JANSSON_RPATH)

bin_PROGRAMS += src/cli/starmg
src_cli_starmg_SOURCES = $(cli_sources)
src_cli_starmg_LDADD = $(cli_libs)
src_cli_starmg_LDFLAGS = -R$(libdir) $(cli_rpath)

noinst_PROGRAMS += starmg
starmg_SOURCES = $(cli_sources)
starmg_LDADD = $(cli_libs)
starmg_LDFLAGS = -no-install $(cli_rpath)
