/* Launches that overlap the end of the kernel before.
 *
 * A solver's kernels are short, and between two of them a GPU idles for about 2 microseconds. From
 * Hopper on, the blocks of a kernel may instead start as those of its predecessor end, and wait on
 * the chip. Such a kernel must not load by __ldg or through a pointer that is `restrict`, since the
 * compiler may move those loads ahead of the wait. */
#ifndef CUDA_EARLY_LAUNCH_CUH
#define CUDA_EARLY_LAUNCH_CUH

#include "core/portable.h"

/* Waits for all earlier work on the stream, and lets the next kernel's blocks start. */
SITE_FN void await_predecessor(void)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

struct launch_shape {
    dim3 blocks, threads;
    size_t shared_bytes;
};

/* For a kernel that begins with await_predecessor. Code that was compiled for an older GPU does not
 * wait, on any GPU, so it is launched as usual. */
template <class Kernel, class... Args>
static void launch_early(Kernel *kernel, struct launch_shape shape, cudaStream_t stream,
                         const Args &...args)
{
    cudaFuncAttributes code = {};
    cudaFuncGetAttributes(&code, kernel);
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {shape.blocks, shape.threads, shape.shared_bytes,
                                       stream,       &early,        code.ptxVersion >= 90};
    cudaLaunchKernelEx(&config, kernel, args...);
}

#endif
