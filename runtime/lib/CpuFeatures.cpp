//===- CpuFeatures.cpp - The instructions that this CPU has ---------------===//
//
// The tables list only what LLVM selects for ordinary arithmetic. A chip's
// other features (cryptography, system instructions) are often hidden by
// virtual machines, and a library runs well without them.
//
//===----------------------------------------------------------------------===//

#include "CpuFeatures.h"

#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <cpuid.h>

namespace {
enum Register : uint8_t { EAX, EBX, ECX, EDX };

/// The bits of XCR0 by which the operating system says that it saves registers.
enum SavedState : uint32_t { Xmm = 0, Ymm = 0x6, Zmm = 0xe6, Apx = 1 << 19 };

struct Feature {
  const char *name;
  uint32_t leaf, subleaf;
  Register output;
  uint8_t bit;
  SavedState state;
};

constexpr uint32_t kExtendedLeaf = 0x80000001;
constexpr Feature kOsSavesState = {"osxsave", 1, 0, ECX, 27, Xmm};

constexpr Feature kFeatures[] = {
    {"sse3", 1, 0, ECX, 0, Xmm},
    {"ssse3", 1, 0, ECX, 9, Xmm},
    {"sse4.1", 1, 0, ECX, 19, Xmm},
    {"sse4.2", 1, 0, ECX, 20, Xmm},
    {"movbe", 1, 0, ECX, 22, Xmm},
    {"popcnt", 1, 0, ECX, 23, Xmm},
    {"avx", 1, 0, ECX, 28, Ymm},
    {"fma", 1, 0, ECX, 12, Ymm},
    {"f16c", 1, 0, ECX, 29, Ymm},
    {"bmi", 7, 0, EBX, 3, Xmm},
    {"bmi2", 7, 0, EBX, 8, Xmm},
    {"avx2", 7, 0, EBX, 5, Ymm},
    {"avx512f", 7, 0, EBX, 16, Zmm},
    {"avx512dq", 7, 0, EBX, 17, Zmm},
    {"avx512ifma", 7, 0, EBX, 21, Zmm},
    {"avx512cd", 7, 0, EBX, 28, Zmm},
    {"avx512bw", 7, 0, EBX, 30, Zmm},
    {"avx512vl", 7, 0, EBX, 31, Zmm},
    {"avx512vbmi", 7, 0, ECX, 1, Zmm},
    {"avx512vbmi2", 7, 0, ECX, 6, Zmm},
    {"gfni", 7, 0, ECX, 8, Xmm},
    {"avx512vnni", 7, 0, ECX, 11, Zmm},
    {"avx512bitalg", 7, 0, ECX, 12, Zmm},
    {"avx512vpopcntdq", 7, 0, ECX, 14, Zmm},
    {"avx512fp16", 7, 0, EDX, 23, Zmm},
    {"avxvnni", 7, 1, EAX, 4, Ymm},
    {"avx512bf16", 7, 1, EAX, 5, Zmm},
    {"avxifma", 7, 1, EAX, 23, Ymm},
    {"avxvnniint8", 7, 1, EDX, 4, Ymm},
    {"avxneconvert", 7, 1, EDX, 5, Ymm},
    {"avxvnniint16", 7, 1, EDX, 10, Ymm},
    {"egpr", 7, 1, EDX, 21, Apx},
    {"ndd", 7, 1, EDX, 21, Apx},
    // The leaf holds the AVX10 version, which is 2 or 3 when this bit is set.
    {"avx10.2", 0x24, 0, EBX, 1, Zmm},
    {"lzcnt", kExtendedLeaf, 0, ECX, 5, Xmm},
    {"sse4a", kExtendedLeaf, 0, ECX, 6, Xmm},
    {"xop", kExtendedLeaf, 0, ECX, 11, Ymm},
    {"fma4", kExtendedLeaf, 0, ECX, 16, Ymm},
    {"tbm", kExtendedLeaf, 0, ECX, 21, Xmm},
};
} // namespace

static bool isPresent(const Feature &feature) {
  unsigned outputs[4];
  if (!__get_cpuid_count(feature.leaf, feature.subleaf, &outputs[EAX],
                         &outputs[EBX], &outputs[ECX], &outputs[EDX]) ||
      !(outputs[feature.output] >> feature.bit & 1))
    return false;
  if (feature.state == Xmm)
    return true;
  if (!isPresent(kOsSavesState))
    return false;
  uint32_t saved;
  asm volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  return (saved & feature.state) == feature.state;
}

#elif defined(__aarch64__)
#include <sys/auxv.h>

namespace {
struct Feature {
  const char *name;
  unsigned long word, mask;
};

constexpr Feature kFeatures[] = {
    {"lse", AT_HWCAP, HWCAP_ATOMICS},
    {"rdm", AT_HWCAP, HWCAP_ASIMDRDM},
    {"fullfp16", AT_HWCAP, HWCAP_ASIMDHP},
    {"fp16fml", AT_HWCAP, HWCAP_ASIMDFHM},
    {"dotprod", AT_HWCAP, HWCAP_ASIMDDP},
    {"sha3", AT_HWCAP, HWCAP_SHA3},
    {"sve", AT_HWCAP, HWCAP_SVE},
    {"sve2", AT_HWCAP2, HWCAP2_SVE2},
    {"i8mm", AT_HWCAP2, HWCAP2_I8MM},
    {"bf16", AT_HWCAP2, HWCAP2_BF16},
};
} // namespace

static bool isPresent(const Feature &feature) {
  return getauxval(feature.word) & feature.mask;
}

#else
#error "the runtime supports x86-64 and AArch64"
#endif

const char *mlir::sched::runtime::findMissingCpuFeature(const char *features) {
  while (features && (features = strchr(features, '+'))) {
    size_t length = strcspn(++features, ",");
    for (const Feature &feature : kFeatures)
      if (strlen(feature.name) == length &&
          strncmp(feature.name, features, length) == 0 && !isPresent(feature))
        return feature.name;
  }
  return nullptr;
}
