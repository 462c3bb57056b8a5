# The solvers: host code that steers task graphs by their sums.

libstarmg_la_SOURCES += \
	src/solver/algebra.c src/solver/algebra.h src/solver/baselines.c src/solver/baselines.h \
	src/solver/cholesky.c src/solver/cholesky.h src/solver/cycle.c src/solver/cycle.h \
	src/solver/gcr.c src/solver/gcr.h src/solver/hierarchy.c src/solver/hierarchy.h \
	src/solver/levels.h src/solver/null_vectors.c src/solver/null_vectors.h \
	src/solver/polynomial.c src/solver/polynomial.h src/solver/progress.h src/solver/solve.c \
	src/solver/solve.h src/solver/system.c src/solver/system.h \
	src/solver/footprint.c src/solver/footprint.h src/solver/tails.c src/solver/tails.h \
	src/solver/pass.c src/solver/pass.h src/solver/fallback.c src/solver/fallback.h
