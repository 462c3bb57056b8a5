# The stages as StarPU codelets, each with a typed insert function.

libstarmg_la_SOURCES += \
	codelets/chain.c codelets/chain.h codelets/coarsen.c codelets/coarsen.h codelets/codelet.c \
	codelets/codelet.h codelets/copy.c codelets/copy.h codelets/dirac.c codelets/dirac.h \
	codelets/gauge.c codelets/gauge.h codelets/krylov.c codelets/krylov.h codelets/pack.c \
	codelets/pack.h codelets/packet.h codelets/stages.h codelets/task.c codelets/task.h \
	codelets/transfer.c codelets/transfer.h codelets/vector.c codelets/vector.h \
	codelets/tails.c codelets/tails.h
