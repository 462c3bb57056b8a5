# StarPU and MPI lifetime, placement, tiled fields and the sticky status.

libstarmg_la_SOURCES += runtime/error.c runtime/error.h
