# StarPU and MPI lifetime, placement, tiled fields and the sticky status.

libstarmg_la_SOURCES += \
	runtime/error.c runtime/error.h runtime/field.c runtime/field.h runtime/layout.c \
	runtime/layout.h runtime/placement.c runtime/placement.h runtime/pool.c runtime/pool.h \
	runtime/runtime.c runtime/runtime.h runtime/settings.c runtime/settings.h runtime/tally.c \
	runtime/tally.h runtime/workers.c runtime/workers.h
