# StarPU and MPI lifetime, placement, memory, tiled fields and the sticky status.

libstarmg_la_SOURCES += \
	runtime/calibration.c runtime/calibration.h runtime/caller.c runtime/caller.h \
	runtime/cgroups.c runtime/cgroups.h runtime/channel.c runtime/channel.h runtime/error.c \
	runtime/error.h runtime/faces.c runtime/faces.h runtime/field.c runtime/field.h \
	runtime/gpu.c runtime/gpu.h runtime/handle.c runtime/handle.h runtime/host_memory.c \
	runtime/host_memory.h runtime/interface.c runtime/interface.h runtime/layout.c \
	runtime/layout.h runtime/lifetime.c runtime/lifetime.h runtime/log.c runtime/log.h \
	runtime/measurements.c runtime/measurements.h runtime/messages.c runtime/messages.h \
	runtime/openmp.c runtime/openmp.h runtime/pinned_copy.c runtime/pinned_copy.h \
	runtime/placement.c runtime/placement.h runtime/pool.c runtime/pool.h runtime/resources.c \
	runtime/resources.h runtime/runtime.c runtime/runtime.h runtime/settings.c \
	runtime/settings.h runtime/sharing.c runtime/sharing.h runtime/spares.c runtime/spares.h \
	runtime/tally.c runtime/tally.h runtime/transport.h runtime/transport_mpi.c \
	runtime/transport_mpi.h runtime/transport_nccl.c runtime/transport_nccl.h \
	runtime/transports.c runtime/transports.h runtime/unfinished.c runtime/unfinished.h \
	runtime/workers.c runtime/workers.h

# MPI_Finalize calls back into the library, so dlclose must leave it loaded.
libstarmg_la_LDFLAGS += -Wl,-z,nodelete

libstarmg_la_LIBADD += $(NCCL_LIBS)
