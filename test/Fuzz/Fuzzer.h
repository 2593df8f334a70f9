//===- Fuzzer.h - What the fuzzers share ------------------------*- C++ -*-===//

#ifndef SCHED_TEST_FUZZ_FUZZER_H
#define SCHED_TEST_FUZZ_FUZZER_H

#include <fstream>
#include <string>
#include <string_view>
#include <sys/mman.h>

namespace mlir::sched::fuzz {

/// Divides an input of IR into a program and the script to schedule it with.
constexpr std::string_view kScriptDivider = "// SCRIPT\n";

/// Returns the path of a file that holds `bytes` until the next call.
inline std::string saveInMemory(std::string_view bytes) {
  static const std::string path =
      "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

} // namespace mlir::sched::fuzz

#endif // SCHED_TEST_FUZZ_FUZZER_H
