//===- Output.cpp - Write files all or not at all -------------------------===//

#include "Output.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using mlir::sched::Output;

bool mlir::sched::isStream(StringRef path) {
  sys::fs::file_status status;
  return path == "-" ||
         (!sys::fs::status(path, status) && sys::fs::is_other(status));
}

static Error cannotWrite(const Output &output, std::error_code error) {
  return createStringError("cannot write '" + output.path +
                           "': " + error.message());
}

/// Writes `output` to `path`, which is `output.path` or a new file beside it.
static std::error_code writeTo(StringRef path, const Output &output) {
  std::error_code error;
  raw_fd_ostream stream(path, error,
                        path == output.path ? sys::fs::CD_OpenExisting
                                            : sys::fs::CD_CreateNew);
  if (error)
    return error;
  stream << output.contents;
  stream.flush();
  error = stream.error();
  stream.clear_error();
  return error;
}

Error mlir::sched::writeOutputs(ArrayRef<Output> outputs) {
  std::vector<std::pair<const Output *, std::string>> pending;
  scope_exit discard([&] {
    for (auto &[output, temporary] : pending)
      sys::fs::remove(temporary);
  });

  for (const Output &output : outputs) {
    if (sys::fs::is_directory(output.path))
      return cannotWrite(output, make_error_code(std::errc::is_a_directory));
    SmallString<128> path(output.path);
    if (!isStream(path)) {
      // `TempFile` would also replace each % in the name of the directory.
      sys::path::remove_filename(path);
      sys::path::append(path,
                        ".sched-" + Twine(sys::Process::GetRandomNumber()));
      sys::RemoveFileOnSignal(path);
      pending.emplace_back(&output, path.str());
    }
    if (std::error_code error = writeTo(path, output))
      return cannotWrite(output, error);
  }
  for (auto &[output, temporary] : pending)
    if (std::error_code error = sys::fs::rename(temporary, output->path))
      return cannotWrite(*output, error);
  return Error::success();
}
