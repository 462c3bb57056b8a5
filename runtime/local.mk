# StarPU and MPI lifetime, placement, memory, tiled fields and the sticky status.

libstarmg_la_SOURCES += \
	runtime/bounce.c runtime/bounce.h runtime/calibration.c runtime/calibration.h \
	runtime/channel.c runtime/channel.h runtime/error.c runtime/error.h runtime/field.c \
	runtime/field.h runtime/gpu.c runtime/gpu.h runtime/handle.c runtime/handle.h \
	runtime/interface.c runtime/interface.h runtime/layout.c runtime/layout.h runtime/log.c \
	runtime/log.h runtime/placement.c runtime/placement.h runtime/pool.c runtime/pool.h \
	runtime/resources.c runtime/resources.h runtime/runtime.c runtime/runtime.h \
	runtime/settings.c runtime/settings.h runtime/sharing.c runtime/sharing.h runtime/spares.c \
	runtime/spares.h runtime/tally.c runtime/tally.h runtime/workers.c runtime/workers.h
