//===- FuzzNpy.cpp - Any file is read or refused --------------------------===//

#include "../Fuzzer.h"
#include "Loader.h"
#include "Npy.h"

#include <sstream>

using namespace mlir::sched;

static void checkNpy(std::string_view bytes) {
  std::optional<runtime::Array> array;
  try {
    array = runtime::readNpy(fuzz::saveInMemory(bytes));
  } catch (const runtime::Error &) {
    return;
  }
  // What was read can be written, and comes back the same.
  std::ostringstream file;
  runtime::writeNpy(*array, file);
  runtime::Array copy = runtime::readNpy(fuzz::saveInMemory(file.str()));
  if (copy.shape != array->shape || copy.bytes != array->bytes)
    std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  checkNpy({data, size});
  return 0;
}
