//===- Tune.cpp - A search over the default scheduler's choices -----------===//
//
// Candidates may be timed on another machine, so the search cannot follow the
// times. It goes outwards from the default: one choice changed, then two.
//
//===----------------------------------------------------------------------===//

#include "Tune.h"

#include "Output.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <deque>

using namespace mlir;
using namespace mlir::sched;
namespace fs = llvm::sys::fs;

/// Refused and repeated schedules are no candidates, but they do take time.
static constexpr size_t kAttemptsPerCandidate = 8;

static InFlightDiagnostic fail(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

static LogicalResult write(MLIRContext *context, ArrayRef<Output> outputs) {
  if (llvm::Error error = writeOutputs(outputs))
    return fail(context) << llvm::toString(std::move(error));
  return success();
}

/// Each way to add one override to `base`. Values near the default come first,
/// so that a small limit still tries every choice.
static SmallVector<SmallVector<std::string>, 0>
findNeighbours(Overrides base, ArrayRef<Choice> choices) {
  SmallVector<std::pair<double, std::string>> changes;
  for (const Choice &choice : choices) {
    std::string prefix = choice.name + "=";
    if (llvm::any_of(base, [&](StringRef o) { return o.starts_with(prefix); }))
      continue;
    for (int64_t other : choice.alternatives) {
      auto [low, high] = std::minmax(other, choice.value);
      double ratio = low == 0 ? 1 : double(high) / double(low);
      changes.emplace_back(ratio, prefix + std::to_string(other));
    }
  }
  llvm::sort(changes);
  return llvm::map_to_vector<0>(changes, [&](const auto &change) {
    SmallVector<std::string> overrides(base);
    overrides.push_back(change.second);
    llvm::sort(overrides);
    return overrides;
  });
}

static LogicalResult writeReference(const Tuner &tuner, StringRef directory) {
  FailureOr<std::string> library = tuner.buildReference();
  if (failed(library))
    return failure();
  return write(tuner.context,
               {{(directory + "/reference.so").str(), *library}});
}

static LogicalResult writeLibraries(const Tuner &tuner, StringRef directory) {
  std::deque<SmallVector<std::string>> queue = {llvm::to_vector(tuner.fixed)};
  llvm::StringSet<> queued, scripts;
  unsigned count = 0;
  for (size_t attempts = tuner.limit * kAttemptsPerCandidate;
       attempts > 0 && count < tuner.limit && !queue.empty();
       --attempts, queue.pop_front()) {
    Overrides overrides = queue.front();
    std::string label =
        overrides.empty() ? "default" : llvm::join(overrides, ",");
    // Only the default has to compile.
    std::optional<ScopedDiagnosticHandler> quiet(std::in_place, tuner.context,
                                                 [](Diagnostic &) {});
    if (count == 0)
      quiet.reset();
    FailureOr<SchedulerReport> report = tuner.schedule(overrides);
    if (succeeded(report) && !scripts.insert(report->script).second)
      continue;
    FailureOr<std::string> library;
    if (succeeded(report))
      library = tuner.buildLibrary(overrides);
    quiet.reset();
    if (failed(library) && count == 0)
      return failure();
    if (failed(library)) {
      llvm::errs() << "skipped " << label << ", which is refused\n";
      continue;
    }

    std::string stem = (directory + "/" + Twine(count++)).str();
    if (failed(write(tuner.context, {{stem + ".so", *library},
                                     {stem + ".mlir",
                                      "// " + label + "\n" + report->script}})))
      return failure();
    llvm::errs() << "built " << count << " of at most " << tuner.limit << ": "
                 << label << "\n";
    for (auto &next : findNeighbours(overrides, report->choices))
      if (queued.insert(llvm::join(next, ",")).second)
        queue.push_back(next);
  }
  return success();
}

LogicalResult Tuner::writeCandidates(StringRef directory) const {
  auto cannotWrite = [&](std::error_code error) {
    return fail(context) << "cannot write '" << directory
                         << "': " << error.message();
  };
  std::error_code ignored;
  if (fs::exists(directory) &&
      (!fs::is_directory(directory) ||
       fs::directory_iterator(directory, ignored) != fs::directory_iterator()))
    return fail(context) << "'" << directory
                         << "' exists; name a new or empty directory";

  std::string staging = (directory.rtrim('/') + ".sched-" +
                         Twine(llvm::sys::Process::GetRandomNumber()))
                            .str();
  if (std::error_code error = fs::create_directory(staging))
    return cannotWrite(error);
  llvm::scope_exit discard([&] { ignored = fs::remove_directories(staging); });
  if (failed(writeReference(*this, staging)) ||
      failed(writeLibraries(*this, staging)))
    return failure();
  if (std::error_code error = fs::rename(staging, directory))
    return cannotWrite(error);
  return success();
}

FailureOr<std::string> Tuner::tune(StringRef runner,
                                   ArrayRef<std::string> flags) const {
  SmallString<128> directory;
  std::error_code error = fs::createUniqueDirectory("sched-tune", directory);
  if (error)
    return fail(context) << "cannot make a temporary directory: "
                         << error.message();
  llvm::scope_exit discard([&] { error = fs::remove_directories(directory); });

  std::string output = (directory + "/output").str();
  auto run = [&](const std::string &program) -> LogicalResult {
    SmallVector<StringRef> arguments = {runner, program};
    llvm::append_range(arguments, flags);
    std::string message;
    int status = llvm::sys::ExecuteAndWait(
        runner, arguments, std::nullopt, {std::nullopt, output, std::nullopt},
        /*SecondsToWait=*/0, /*MemoryLimit=*/0, &message);
    if (status < 0)
      return fail(context) << "cannot run '" << runner << "': " << message;
    return success(status == 0);
  };

  // The reference runs first, so that a missing shape is found at once.
  if (failed(writeReference(*this, directory)) ||
      failed(run((directory + "/reference.so").str())) ||
      failed(writeLibraries(*this, directory)))
    return failure();
  error = fs::remove(output);
  if (failed(run(std::string(directory))))
    return failure();
  auto script = llvm::MemoryBuffer::getFile(output);
  if (!script)
    return fail(context) << "cannot read '" << output
                         << "': " << script.getError().message();
  return (*script)->getBuffer().str();
}
