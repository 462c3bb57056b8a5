# CUDA kernels. Each source in cuda_kernels is compiled once per storage precision. Automake has no
# per-target rules for .cu files, so the objects and their dependency files are managed here.

cuda_kernels = cuda/vuv.cu cuda/hop.cu cuda/table.cu
cuda_double_kernels = cuda/block_axpy.cu cuda/block_dot.cu cuda/vector.cu
EXTRA_DIST += \
	$(cuda_kernels) $(cuda_double_kernels) \
	cuda/av.cuh cuda/bricks.cuh cuda/cache_blocking.cuh cuda/coalesced_copy.cuh \
	cuda/coarse_batch.cuh cuda/coarse_hop.cuh cuda/coarse_terms.cuh cuda/convert.cuh \
	cuda/early_launch.cuh \
	cuda/fetched_links.cuh cuda/half_dot.cuh cuda/half_rounding.cuh cuda/half_words.cuh \
	cuda/hop.h cuda/launches.cuh cuda/pack.cuh cuda/reduce.cuh cuda/reverse.cuh \
	cuda/short_hops.cuh cuda/staggered_hop.cuh cuda/stencil_hop.cuh cuda/tables.h \
	cuda/tensor.cuh cuda/transfer.cuh cuda/unscaled_entry.cuh cuda/uv.cuh cuda/vector.h \
	cuda/vuv.h cuda/vuv_product.cuh cuda/wilson_fused.cuh cuda/wilson_hop.cuh

if HAVE_CUDA
cuda_objects = $(foreach storage,double single half quarter,$(cuda_kernels:.cu=-$(storage).lo)) \
	$(cuda_double_kernels:.cu=-double.lo)

# The launch stubs that nvcc generates guard their statics with the C++ runtime.
libstarmg_la_LIBADD += $(cuda_objects) $(CUDA_LIBS) -lstdc++
EXTRA_libstarmg_la_DEPENDENCIES = $(cuda_objects)
CLEANFILES += $(cuda_objects) $(cuda_objects:.lo=.d) $(cuda_objects:cuda/%.lo=cuda/.libs/%.o)

# Forwarding lets libtool add -fPIC as it does for any compiler.
nvcc_flags = --forward-unknown-to-host-compiler -std=c++17 -O3 -fno-exceptions -fno-rtti \
	-Wall -Wextra -Wno-missing-field-initializers -DISA=cuda -DOMPI_SKIP_MPICXX $(CUDA_GENCODE)
if WERROR
nvcc_flags += --Werror=all-warnings
endif

compile_cuda = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile \
	$(NVCC) $(nvcc_flags) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) $(NVCCFLAGS) \
	-MMD -MP -MT $@ -MF $(@:.lo=.d) -c -o $@ $<

cuda/%-double.lo: cuda/%.cu
	$(compile_cuda) -DSTORAGE=0
cuda/%-single.lo: cuda/%.cu
	$(compile_cuda) -DSTORAGE=1
cuda/%-half.lo: cuda/%.cu
	$(compile_cuda) -DSTORAGE=2
cuda/%-quarter.lo: cuda/%.cu
	$(compile_cuda) -DSTORAGE=3

-include $(cuda_objects:.lo=.d)
endif
