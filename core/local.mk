# Geometry, storage formats and site arithmetic, shared by host and device.

libstarmg_la_SOURCES += \
	core/args.h core/args/coarsening.h core/args/common.h core/args/faces.h \
	core/args/fields.h core/args/gauge.h core/args/operators.h core/args/tails.h \
	core/block_site.h core/complex.h core/entry_group.h core/entry_group_simd.h \
	core/entry_group_thread.h core/families/all.h core/families/coarse.h \
	core/families/cursor.h core/families/staggered.h core/families/traits.c \
	core/families/traits.h core/families/wilson.h core/families/wilson_inverse.h \
	core/format.h core/gamma.h core/geometry.h core/half_spinors.h core/kernel_table.h core/kernels/all.h \
	core/kernels/array.h core/kernels/av.h core/kernels/block_axpy.h core/kernels/bytes.h \
	core/kernels/clover.h core/kernels/convert.h core/kernels/doublet.h \
	core/kernels/heatbath.h core/kernels/hop.h \
	core/kernels/invert.h core/kernels/links.h core/kernels/orthonormalise.h \
	core/kernels/pack.h core/kernels/reduce.h core/kernels/reverse.h core/kernels/stencil.h \
	core/kernels/stencil_hop.h core/kernels/survey.h \
	core/kernels/tails.h core/kernels/total.h core/kernels/transfer.h core/kernels/uv.h \
	core/kernels/columns.h core/kernels/vuv.h core/matrix.h core/matrix8x8.h core/portable.h \
	core/random.h core/real.h core/row_products.h core/shuffle.h core/spinors.h core/stencil.h core/stencil_links.h core/strip.h \
	core/strip_simd.h core/strip_thread.h core/su3.h core/tally.h core/vector_args.h \
	core/vector_site.h core/window.h
