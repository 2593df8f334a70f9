//===- Compile.cpp - From the command line to open libraries --------------===//

#include "Compile.h"
#include "TemporaryDirectory.h"

#include <cstring>
#include <elf.h>
#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace mlir::sched::runtime {

/// Runs the sched-compile beside this program. Its diagnostics go straight to
/// the user.
static void runCompiler(std::vector<std::string> arguments,
                        const std::string &standardInput) {
  std::string compiler =
      fs::read_symlink("/proc/self/exe").replace_filename("sched-compile");
  std::vector<char *> argv = {compiler.data()};
  for (std::string &argument : arguments)
    argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO,
                                   standardInput.c_str(), O_RDONLY, 0);
  pid_t child;
  int error =
      posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    fail("cannot run '", compiler, "': ", std::strerror(error),
         "; without it, pass libraries that were compiled elsewhere");
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    fail("cannot compile '", arguments[0], "'");
}

static std::ifstream openFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    fail("cannot read '", path, "': ", std::strerror(errno));
  return file;
}

static bool isLibrary(const std::string &path) {
  std::string magic(SELFMAG, 0);
  openFile(path).read(magic.data(), SELFMAG);
  return magic == ELFMAG;
}

static void checkLibraryOptions(const Options &options, const Entry &entry) {
  if (!options.compilerFlags.empty())
    fail("'", options.compilerFlags[0], "' has no effect on '", options.program,
         "', which is already compiled");
  if (options.check && !options.reference)
    fail("checking a library needs --check=REF.so; make that with "
         "sched-compile --emit=reference");
  const char *target = entry.function->target;
  if (options.target &&
      options.target->substr(0, options.target->find(':')) != target)
    fail("'", options.program, "' was compiled for ", target, ", not for ",
         *options.target);
}

Program Program::load(const Options &options) {
  TemporaryDirectory directory(fs::temp_directory_path());
  std::string source = options.program, standardInput = "/dev/null";
  // A stream can be read only once, and the compiler may run twice.
  if (source == "-" || fs::is_other(source)) {
    standardInput = directory / "input";
    std::ofstream(standardInput, std::ios::binary)
        << openFile(source == "-" ? "/dev/stdin" : source).rdbuf();
    source = "-";
  }
  auto compile = [&](const char *name, std::vector<std::string> flags) {
    flags.insert(flags.begin(), source);
    flags.insert(flags.end(), {"-o", directory / name});
    runCompiler(std::move(flags), standardInput);
    return directory / name;
  };

  Program program;
  if (source != "-" && isLibrary(source)) {
    program.entry = Entry::open(source, options.entry);
    checkLibraryOptions(options, program.entry);
  } else {
    std::vector<std::string> flags = options.compilerFlags;
    flags.insert(flags.begin(), "--target=" + options.target.value_or("cpu"));
    program.entry = Entry::open(compile("k.so", flags), options.entry);
  }
  if (!options.check)
    return program;

  program.reference =
      Entry::open(options.reference ? *options.reference
                                    : compile("ref.so", {"--emit=reference"}),
                  program.entry.function->name);
  if (program.reference->getSignature() != program.entry.getSignature())
    fail("'", program.entry.function->name, "' is ",
         program.entry.getSignature(), ", but its reference is ",
         program.reference->getSignature());
  return program;
}

} // namespace mlir::sched::runtime
