//===- TemporaryDirectory.h - A directory for one scope ---------*- C++ -*-===//

#ifndef SCHED_RUN_TEMPORARYDIRECTORY_H
#define SCHED_RUN_TEMPORARYDIRECTORY_H

#include <cstdlib>
#include <filesystem>

namespace mlir::sched::runtime {

class TemporaryDirectory {
public:
  explicit TemporaryDirectory(const std::filesystem::path &parent)
      : path(parent / ".sched-XXXXXX") {
    if (!mkdtemp(path.data()))
      throw std::system_error(errno, std::generic_category(),
                              "cannot write in '" + parent.string() + "'");
  }
  TemporaryDirectory(const TemporaryDirectory &) = delete;
  TemporaryDirectory &operator=(const TemporaryDirectory &) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string operator/(const char *name) const { return path + "/" + name; }

private:
  std::string path;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_TEMPORARYDIRECTORY_H
