//===- stream.cu - Reads and writes bytes as fast as a GPU can ------------===//

#include <algorithm>
#include <array>
#include <cstddef>

namespace {

/// Blocks start on 128-byte lines.
constexpr size_t vectorsPerLine = 8;

/// Each block reads `inShare` vectors and writes `outShare`; neither is more
/// than `Threads * Unroll`.
template <int Threads, int Unroll>
__global__ void __launch_bounds__(Threads)
    streamKernel(const uint4 *__restrict__ in, size_t inCount, unsigned inShare,
                 uint4 *__restrict__ out, size_t outCount, unsigned outShare) {
  uint4 values[Unroll] = {};
#pragma unroll
  for (int i = 0; i < Unroll; ++i) {
    unsigned local = i * Threads + threadIdx.x;
    size_t index = size_t{blockIdx.x} * inShare + local;
    if (local < inShare && index < inCount)
      values[i] = in[index];
  }
  unsigned digest = 0;
#pragma unroll
  for (int i = 0; i < Unroll; ++i) {
    unsigned local = i * Threads + threadIdx.x;
    size_t index = size_t{blockIdx.x} * outShare + local;
    digest ^= values[i].x ^ values[i].y ^ values[i].z ^ values[i].w;
    if (local < outShare && index < outCount)
      out[index] = values[i];
  }
  // Almost never true, but it keeps the loads of threads that store nothing.
  if (digest == 0x9E3779B9)
    out->x = digest;
}

size_t divideCeil(size_t a, size_t b) { return (a + b - 1) / b; }

template <int Threads, int Unroll>
void launch(const uint4 *in, size_t inCount, uint4 *out, size_t outCount,
            cudaStream_t queue) {
  size_t blocks = divideCeil(std::max(inCount, outCount), Threads * Unroll);
  auto share = [&](size_t count) {
    return divideCeil(count, blocks * vectorsPerLine) * vectorsPerLine;
  };
  streamKernel<Threads, Unroll><<<blocks, Threads, 0, queue>>>(
      in, inCount, share(inCount), out, outCount, share(outCount));
}

constexpr std::array variants = {launch<128, 1>, launch<256, 1>,
                                 launch<256, 2>, launch<256, 4>,
                                 launch<256, 8>, launch<512, 4>};

} // namespace

extern "C" const int numVariants = variants.size();

/// Both buffers are aligned to 64 bytes, and their sizes are multiples of that.
extern "C" int stream(const uint4 *in, size_t inBytes, uint4 *out,
                      size_t outBytes, int variant, cudaStream_t queue) {
  variants[variant](in, inBytes / sizeof(uint4), out, outBytes / sizeof(uint4),
                    queue);
  return cudaGetLastError();
}
