//===- sched-run.cpp - Run, check and time a compiled function ------------===//

#include "Benchmark.h"
#include "Candidates.h"
#include "Check.h"
#include "Compile.h"
#include "Inputs.h"
#include "Outputs.h"
#include "Tensors.h"

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <unistd.h>

using namespace mlir::sched::runtime;

/// A program can fault on its data, as plain loops would.
static void reportFaults() {
  auto report = [](int signal) {
    std::string_view message =
        signal == SIGFPE
            ? "error: the function divided an integer by zero, or overflowed\n"
            : "error: invalid memory access; is an index out of range?\n";
    [[maybe_unused]] ssize_t written =
        write(STDERR_FILENO, message.data(), message.size());
    _exit(EXIT_FAILURE);
  };
  for (int signal : {SIGFPE, SIGSEGV, SIGBUS})
    std::signal(signal, report);
}

static void printResults(const Entry &entry,
                         const std::vector<Array> &results) {
  constexpr size_t kPrintedElements = 8;
  for (size_t i = 0; i < results.size(); ++i) {
    const Array &result = results[i];
    SchedTensorType type = entry.getResultType(i);
    type.shape = result.shape.data();
    std::cout << "result " << i << ": " << describeType(type).chars << " [";
    for (size_t j = 0; j < std::min(result.size(), kPrintedElements); ++j)
      std::cout << (j ? ", " : "") << result.formatValue(j);
    std::cout << (result.size() > kPrintedElements ? ", ...]\n" : "]\n");
  }
}

/// By target and choice. Opening a GPU takes far longer than a small run, so a
/// batch shares them.
using Devices = std::map<std::string, std::unique_ptr<Device>>;

static void run(const Options &options, Devices &devices) {
  auto [entry, reference] = Program::load(options);
  if (!options.outputs.empty() &&
      options.outputs.size() != entry.countResults())
    fail("'", entry.function->name, "' has ",
         countOf(entry.countResults(), "result"), ", but was given ",
         countOf(options.outputs.size(), "output"));
  std::unique_ptr<Device> &device =
      devices[entry.function->target + (":" + options.device)];
  if (!device)
    device = Device::open(entry.function->target, options.device);
  std::vector<Array> inputs = makeInputs(entry, options);

  reportFaults();
  Invocation invocation(entry, *device, inputs, options.placement);
  std::vector<Array> results = invocation.run();
  if (reference) {
    checkAgainstReference(*reference, inputs, results);
    checkRepeatable(entry, invocation, results);
  }
  std::string figures;
  if (options.benchmark)
    figures =
        benchmark(invocation, inputs, results, options.measuringTime) + "\n";

  writeOutputs(options.outputs, results);
  if (options.outputs.empty() && !options.check && !options.benchmark)
    printResults(entry, results);
  std::cout << (options.check ? "check passed\n" : "") << figures << std::flush;
}

static void runBatch(const std::string &path, Devices &devices) {
  std::ifstream file(path);
  if (!file)
    fail("cannot read '", path, "': ", std::strerror(errno));
  size_t number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    std::vector<std::string> arguments;
    std::istringstream words(line);
    for (std::string word; words >> std::quoted(word);)
      arguments.push_back(word);
    try {
      if (!arguments.empty())
        run(Options::parse(arguments), devices);
    } catch (const std::runtime_error &error) {
      fail(path, ":", number, ": ", error.what());
    }
  }
}

static void listDevices(const std::string &target) {
  for (const std::string &line :
       Device::list(target.substr(0, target.find(':'))))
    std::cout << line << "\n";
}

/// Runs `body`, and returns the exit code.
static int reportErrors(const std::function<void()> &body) try {
  body();
  return EXIT_SUCCESS;
} catch (const std::bad_alloc &) {
  std::cerr << "error: out of memory\n";
  return EXIT_FAILURE;
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  return reportErrors([&] {
    Options options =
        Options::parse(std::vector<std::string>(argv + 1, argv + argc));
    // Only the candidates' own processes open a device.
    Devices devices;
    std::error_code ignored;
    if (options.help)
      std::cout << Options::getUsage();
    else if (options.listDevices)
      listDevices(options.target.value_or("cpu"));
    else if (options.batch)
      runBatch(*options.batch, devices);
    else if (std::filesystem::is_directory(options.program, ignored))
      std::cout << pickCandidate(options, [&](const Options &candidate) {
        return reportErrors([&] { run(candidate, devices); });
      });
    else
      run(options, devices);
  });
}
