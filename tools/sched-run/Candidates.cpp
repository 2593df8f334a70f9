//===- Candidates.cpp - Finding the fastest of several schedules ----------===//

#include "Candidates.h"
#include "Loader.h"
#include "TemporaryDirectory.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace mlir::sched::runtime {

/// The least of many noisy times is partly luck, so the leaders run again.
constexpr size_t kFinalists = 3;
/// The default wins unless another takes at most this share of its time.
constexpr double kWinningShare = 0.98;

namespace {
struct Candidate {
  std::string library;
  std::string script;
  double microseconds = 0;

  /// The first line of the script is a comment that lists the overrides.
  std::string getLabel() const {
    std::string line = script.substr(0, script.find('\n'));
    return line.erase(0, line.find_first_not_of("/ "));
  }
};
} // namespace

static std::string readFile(const std::string &path) {
  std::ifstream file(path);
  if (!file)
    fail("cannot read '", path, "': ", std::strerror(errno));
  return {std::istreambuf_iterator<char>(file), {}};
}

static std::vector<Candidate> findCandidates(const std::string &directory) {
  std::vector<Candidate> candidates;
  for (;;) {
    std::string stem = directory + "/" + std::to_string(candidates.size());
    if (!fs::exists(stem + ".so"))
      break;
    candidates.push_back({stem + ".so", readFile(stem + ".mlir")});
  }
  if (candidates.empty())
    fail("'", directory,
         "' is a directory without candidates; make one with "
         "sched-compile --emit=candidates");
  return candidates;
}

/// Runs in a process of its own, so that a fault ends only this candidate.
static std::optional<double>
measure(const Options &options,
        const std::function<int(const Options &)> &run) {
  TemporaryDirectory directory(fs::temp_directory_path());
  std::string output = directory / "output";
  pid_t child = fork();
  if (child < 0)
    fail("cannot start a process: ", std::strerror(errno));
  if (child == 0)
    std::exit(std::freopen(output.c_str(), "w", stdout) ? run(options)
                                                        : EXIT_FAILURE);
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    return std::nullopt;
  std::string figures = readFile(output), key = "\"median_us\":";
  return std::stod(figures.substr(figures.rfind(key) + key.size()));
}

std::string pickCandidate(const Options &options,
                          const std::function<int(const Options &)> &run) {
  if (!options.outputs.empty())
    fail(
        "candidates have no --output; the best script goes to standard output");
  std::vector<Candidate> candidates = findCandidates(options.program);
  auto time = [&](Candidate &candidate, bool check, const std::string &step) {
    Options one = options;
    one.program = candidate.library;
    one.benchmark = true;
    one.check = check;
    one.reference =
        options.reference.value_or(options.program + "/reference.so");
    std::optional<double> microseconds = measure(one, run);
    if (!microseconds && &candidate == &candidates.front())
      fail("cannot run '", candidate.library, "', the default schedule");
    std::cerr << step << ": " << candidate.getLabel() << ": ";
    if (microseconds)
      std::cerr << (candidate.microseconds = *microseconds) << " us\n";
    else
      std::cerr << "failed, and is skipped\n";
    return microseconds.has_value();
  };

  std::vector<Candidate *> rivals;
  for (size_t i = 0; i < candidates.size(); ++i)
    if (time(candidates[i], /*check=*/true,
             "timed " + std::to_string(i + 1) + " of " +
                 std::to_string(candidates.size())) &&
        i > 0)
      rivals.push_back(&candidates[i]);
  std::ranges::sort(rivals, {}, &Candidate::microseconds);
  rivals.resize(std::min(rivals.size(), kFinalists));

  Candidate &standard = candidates.front(), *best = &standard;
  if (!rivals.empty())
    time(standard, /*check=*/false, "again");
  for (Candidate *rival : rivals)
    if (time(*rival, /*check=*/false, "again") &&
        rival->microseconds <
            std::min(best->microseconds, standard.microseconds * kWinningShare))
      best = rival;
  std::cerr << "best: " << best->getLabel() << ": " << best->microseconds
            << " us, against the default's " << standard.microseconds << "\n";
  return best->script;
}

} // namespace mlir::sched::runtime
