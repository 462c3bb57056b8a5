# File formats.

libstarmg_la_SOURCES += \
	src/io/bytes.h \
	src/io/crc.c src/io/crc.h \
	src/io/directory.c src/io/directory.h \
	src/io/document.c src/io/document.h \
	src/io/foreign.c src/io/foreign.h \
	src/io/gauge.c src/io/gauge.h \
	src/io/gauge_ddalphaamg.c \
	src/io/gauge_lime.c \
	src/io/gauge_milc.c \
	src/io/gauge_nersc.c \
	src/io/gauge_npy.c \
	src/io/gauge_openqcd.c \
	src/io/gauge_parts.c src/io/gauge_parts.h \
	src/io/gauge_plain.c src/io/gauge_plain.h \
	src/io/generation.c src/io/generation.h \
	src/io/handle.c src/io/handle.h \
	src/io/incoming.c src/io/incoming.h \
	src/io/lime.c src/io/lime.h \
	src/io/manifest.c src/io/manifest.h \
	src/io/message.c src/io/message.h \
	src/io/names.c src/io/names.h \
	src/io/npy_data.c src/io/npy_data.h \
	src/io/npy_field.c src/io/npy_field.h \
	src/io/npy_header.c src/io/npy_header.h \
	src/io/output.c src/io/output.h \
	src/io/parameters.c src/io/parameters.h \
	src/io/sublattice.c src/io/sublattice.h \
	src/io/save.c src/io/save.h \
	src/io/snapshot.c src/io/snapshot.h \
	src/io/source.c src/io/source.h \
	src/io/temporary.c src/io/temporary.h \
	src/io/text.c src/io/text.h
