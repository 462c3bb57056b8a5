# starmg-trace, and the settings that it gives StarVZ.

bin_SCRIPTS = src/trace/starmg-trace
dist_pkgdata_DATA = src/trace/starvz.yaml
EXTRA_DIST += src/trace/starmg-trace.in
CLEANFILES += $(bin_SCRIPTS)

src/trace/starmg-trace: src/trace/starmg-trace.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(substitute) $< >$@ && chmod +x $@
