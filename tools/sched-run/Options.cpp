//===- Options.cpp - The command line of sched-run ------------------------===//

#include "Options.h"
#include "Loader.h"

#include <algorithm>
#include <charconv>

namespace mlir::sched::runtime {

/// Flags that go to sched-compile as they are, with any value.
constexpr std::string_view kCompilerFlags[] = {
    "--strict", "--explain", "--choices", "--recipe", "--schedule"};

const char *Options::getUsage() {
  return R"(usage: sched-run IN.mlir|LIBRARY.so|CANDIDATES [options]
       sched-run --batch=FILE

Runs one function, compiling it first if it is given as IR. Given a
directory of candidates, checks and times each, and prints the fastest script.

  --target=T        the target to compile for (default: cpu)
  --device=N|TEXT   the OpenCL or Vulkan device (default: the first)
  --list-devices    print the target's devices, and run nothing
  --entry=NAME      the function to run, where there are several
  --input=FILE.npy  the next input; those not given are random
  --output=FILE.npy where to write the next result
  --shape=4x33      the shape of the next random input with dynamic sizes
  --values=1:9,nan  what the next random input holds, with optional weights
  --seed=N          the seed of the random inputs (default: 0)
  --pad-rows=N      leave N elements after each row of every input
  --offset=N        start every input N elements past an aligned address
  --check[=REF.so]  compare the results with the unscheduled program's
  --benchmark[=MS]  time the function for MS (200) ms, and print JSON
  --strict          compile with the numerics of plain loops
  --recipe=R        compile with a published schedule, such as x86
  --schedule=FILE   compile with this script's schedule
  --explain         have the compiler explain its schedule
  --batch=FILE      run each line as a command line, until one fails
)";
}

static int64_t parseCount(std::string_view text, std::string_view argument) {
  int64_t count = -1;
  auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 0)
    fail("expected a non-negative integer in '", argument, "', but found '",
         text, "'");
  return count;
}

static std::vector<std::string_view> split(std::string_view text,
                                           char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

static Shape parseShape(std::string_view text, std::string_view argument) {
  Shape shape;
  for (std::string_view size : split(text, 'x'))
    shape.push_back(parseCount(size, argument));
  return shape;
}

static std::vector<WeightedValue> parseValues(std::string_view text,
                                              std::string_view argument) {
  std::vector<WeightedValue> values;
  for (std::string_view item : split(text, ',')) {
    size_t colon = item.find(':');
    int64_t weight = colon == std::string::npos
                         ? 1
                         : parseCount(item.substr(colon + 1), argument);
    if (weight > 0)
      values.push_back({std::string(item.substr(0, colon)), weight});
  }
  return values;
}

Options Options::parse(std::span<const std::string> arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string &argument = arguments[i];
    size_t equals = argument.find('=');
    std::string flag = argument.substr(0, equals);
    auto takeValue = [&]() -> std::string {
      if (equals != std::string::npos)
        return argument.substr(equals + 1);
      if (++i == arguments.size())
        fail("'", flag, "' needs a value");
      return arguments[i];
    };

    if (argument == "-" || !argument.starts_with('-')) {
      if (!options.program.empty())
        fail("expected one program, but found '", options.program, "' and '",
             argument, "'");
      options.program = argument;
    } else if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else if (flag == "--target") {
      options.target = takeValue();
    } else if (flag == "--device") {
      options.device = takeValue();
    } else if (argument == "--list-devices") {
      options.listDevices = true;
    } else if (flag == "--entry") {
      options.entry = takeValue();
    } else if (flag == "--input") {
      options.inputs.push_back(takeValue());
    } else if (flag == "--output") {
      options.outputs.push_back(takeValue());
    } else if (flag == "--shape") {
      options.shapes.push_back(parseShape(takeValue(), argument));
    } else if (flag == "--values") {
      options.values.push_back(parseValues(takeValue(), argument));
    } else if (flag == "--batch") {
      options.batch = takeValue();
    } else if (flag == "--seed") {
      options.seed = parseCount(takeValue(), argument);
    } else if (flag == "--pad-rows") {
      options.placement.rowPadding = parseCount(takeValue(), argument);
    } else if (flag == "--offset") {
      options.placement.offset = parseCount(takeValue(), argument);
    } else if (flag == "--check") {
      options.check = true;
      if (equals != std::string::npos)
        options.reference = takeValue();
    } else if (flag == "--benchmark") {
      options.benchmark = true;
      if (equals != std::string::npos)
        options.measuringTime = std::chrono::milliseconds(
            std::min<int64_t>(parseCount(takeValue(), argument), INT32_MAX));
    } else if (std::ranges::count(kCompilerFlags, flag)) {
      options.compilerFlags.push_back(argument);
    } else {
      fail("unknown option '", argument, "'; see --help");
    }
  }
  if (options.batch && !options.program.empty())
    fail("with --batch, name each program on a line of the file");
  if (options.program.empty() && !options.batch && !options.help &&
      !options.listDevices)
    fail("expected a file of IR or a library to run; see --help");
  return options;
}

} // namespace mlir::sched::runtime
