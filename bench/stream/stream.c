//===- stream.c - Reads and writes bytes as fast as a CPU can -------------===//

#include <omp.h>
#include <stddef.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/// The widest register that the compiler was told of.
typedef long long Vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

/// Reads and writes take turns in steps of this many bytes of the larger side,
/// so that both are in flight together.
enum { StepBytes = 1024, LineBytes = 64 };
enum { VectorsPerLine = LineBytes / sizeof(Vector) };

enum Variant { OneThread, AllThreads, PastTheCache, NumVariants };
const int numVariants = NumVariants;

static void storePastCache(Vector *address, Vector value) {
#if __BIGGEST_ALIGNMENT__ == 64
  _mm512_stream_si512((__m512i *)address, value);
#elif __BIGGEST_ALIGNMENT__ == 32
  _mm256_stream_si256((__m256i *)address, value);
#elif defined(__x86_64__)
  _mm_stream_si128((__m128i *)address, value);
#else
  *address = value;
#endif
}

/// Does the steps from `first` to `last` out of `steps`.
static void run(const Vector *in, size_t inLines, Vector *out, size_t outLines,
                size_t first, size_t last, size_t steps, int variant) {
  // Lines for each step, in fixed point and rounded up.
  size_t inRate = ((inLines << 32) + steps - 1) / steps;
  size_t outRate = ((outLines << 32) + steps - 1) / steps;
  Vector sum = {0};
  const Vector *from = in + (first * inRate >> 32) * VectorsPerLine;
  Vector *to = out + (first * outRate >> 32) * VectorsPerLine;
  for (size_t step = first + 1; step <= last; ++step) {
    const Vector *inEnd = in + (step * inRate >> 32) * VectorsPerLine;
    Vector *outEnd = out + (step * outRate >> 32) * VectorsPerLine;
#pragma GCC unroll 4
    for (; from < inEnd; ++from)
      sum ^= *from;
    if (variant == PastTheCache) {
      for (; to < outEnd; ++to)
        storePastCache(to, sum);
      continue;
    }
#pragma GCC unroll 4
    for (; to < outEnd; ++to)
      *to = sum;
  }
  // Loads that no store depends on must still happen.
  volatile Vector sink = sum;
  (void)sink;
}

/// Both buffers are aligned to 64 bytes, and their sizes are multiples of that.
int stream(const void *in, size_t inBytes, void *out, size_t outBytes,
           int variant, void *queue) {
  size_t inLines = inBytes / LineBytes, outLines = outBytes / LineBytes;
  size_t steps = (inBytes > outBytes ? inBytes : outBytes) / StepBytes + 1;
  if (variant == OneThread) {
    run(in, inLines, out, outLines, 0, steps, steps, variant);
    return 0;
  }
#pragma omp parallel
  {
    size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
    run(in, inLines, out, outLines, steps * thread / threads,
        steps * (thread + 1) / threads, steps, variant);
  }
  return 0;
}
