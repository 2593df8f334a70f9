//===- Loader.h - Opening a compiled library from C++ -----------*- C++ -*-===//

#ifndef SCHED_RUNTIME_LOADER_H
#define SCHED_RUNTIME_LOADER_H

#include "sched/Abi.h"
#include "sched/Ascend.h"

#include <filesystem>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

namespace mlir::sched::runtime {

/// A failure whose message is for the user.
struct Error : std::runtime_error {
  Error(SchedCode code, const std::string &message)
      : std::runtime_error(message), code(code) {}
  SchedCode code;
};

template <typename... Pieces>
[[noreturn]] void fail(const Pieces &...pieces) {
  std::ostringstream message;
  (message << ... << pieces);
  throw Error(SCHED_INVALID_ARGUMENT, message.str());
}

inline void require(SchedStatus status) {
  if (status.code != SCHED_OK)
    throw Error(static_cast<SchedCode>(status.code), status.message);
}

/// Such as "1 input" or "2 inputs".
std::string countOf(size_t count, const char *noun);

/// A function of a library, and that library's own runtime.
struct Entry {
  /// Opens a library for the life of the process. `name` may be left out if it
  /// has one function.
  static Entry open(const std::filesystem::path &path,
                    const std::optional<std::string> &name);

  size_t countInputs() const { return function->num_inputs; }
  size_t countResults() const { return function->num_results; }
  const SchedTensorType &getInputType(size_t index) const {
    return *function->types[index];
  }
  const SchedTensorType &getResultType(size_t index) const {
    return *function->types[countInputs() + index];
  }

  /// The element type to give a new result. A signless one has the sign of the
  /// first signless input of its width, so that unsigned data stays unsigned.
  DLDataType getResultElement(size_t index,
                              const DLTensor *const *inputs) const;

  /// Such as "(?x8xf32) -> (?xf32)".
  std::string getSignature() const;

  const SchedApi *api;
  const SchedFunction *function;
  /// Null unless the library runs on the Ascend model.
  decltype(&sched_ascend_estimates) getEstimates;
};

/// DLPack's name for the elements of `type`, taking signless ones as signed.
DLDataType getElement(const SchedTensorType &type);

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_LOADER_H
