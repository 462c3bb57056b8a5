# What an installation needs besides the code: files for pkg-config and CMake, and the manual page.

pkgconfig_DATA = packaging/starmg.pc
cmakedir = $(libdir)/cmake/StarMG
cmake_DATA = packaging/StarMGConfig.cmake packaging/StarMGConfigVersion.cmake
dist_man_MANS = packaging/starmg.1
EXTRA_DIST += $(cmake_DATA:=.in)
CLEANFILES += $(cmake_DATA)

packaging/%.cmake: packaging/%.cmake.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(substitute) $< >$@

installcheck-local:
	STARMG_PREFIX='$(prefix)' $(test_environment) $(srcdir)/tests/installed.sh
