//===- Outputs.cpp - Writing all of the results or none -------------------===//

#include "Outputs.h"
#include "Loader.h"
#include "Npy.h"
#include "TemporaryDirectory.h"

#include <fstream>
#include <map>

namespace fs = std::filesystem;

namespace mlir::sched::runtime {

static void writeFile(const fs::path &path, const Array &array) {
  std::ofstream file(path, std::ios::binary);
  writeNpy(array, file);
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category());
}

void writeOutputs(const std::vector<std::string> &paths,
                  const std::vector<Array> &results) {
  // Each file is staged beside its destination, where renaming is atomic.
  std::map<fs::path, TemporaryDirectory> staged;
  for (size_t i = 0; i < paths.size(); ++i) {
    try {
      // A device or a pipe cannot be replaced, and a directory is refused here.
      fs::file_status status = fs::status(paths[i]);
      if (fs::exists(status) && !fs::is_regular_file(status)) {
        writeFile(paths[i], results[i]);
        continue;
      }
      fs::path destination = fs::weakly_canonical(fs::absolute(paths[i]));
      if (!destination.has_filename())
        throw std::system_error(EISDIR, std::generic_category());
      auto [stage, isNew] =
          staged.try_emplace(destination, destination.parent_path());
      if (!isNew)
        fail("'", paths[i], "' is the output of two results");
      writeFile(stage->second / "result", results[i]);
      if (fs::exists(status))
        fs::permissions(stage->second / "result", status.permissions());
    } catch (const std::system_error &error) {
      fail("cannot write '", paths[i], "': ", error.code().message());
    }
  }
  for (const auto &[destination, directory] : staged)
    fs::rename(directory / "result", destination);
}

} // namespace mlir::sched::runtime
