//===- Loader.cpp - Opening a compiled library from C++ -------------------===//

#include "Loader.h"
#include "Tensors.h"

#include <dlfcn.h>
#include <span>

namespace mlir::sched::runtime {

std::string countOf(size_t count, const char *noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

Entry Entry::open(const std::filesystem::path &path,
                  const std::optional<std::string> &name) {
  // dlopen would look for a bare name in the system's directories.
  void *handle =
      dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    fail("cannot open the library: ", dlerror());
  const auto *library =
      static_cast<const SchedLibrary *>(dlsym(handle, "sched_library"));
  if (!library)
    fail("'", path.filename().string(), "' was not built by sched-compile");

  std::span functions(library->functions, library->num_functions);
  if (functions.empty())
    fail("there is no function to run");
  std::string names;
  for (const SchedFunction *function : functions) {
    if (name ? *name == function->name : functions.size() == 1)
      return {library->api, function,
              reinterpret_cast<decltype(getEstimates)>(
                  dlsym(handle, "sched_ascend_estimates"))};
    names += std::string(names.empty() ? "'" : ", '") + function->name + "'";
  }
  if (name)
    fail("there is no function '", *name, "'; choose an entry from ", names);
  fail("there are several functions; choose an entry from ", names);
}

DLDataType getElement(const SchedTensorType &type) {
  constexpr uint8_t codes[] = {kDLInt,   kDLInt,    kDLUInt,
                               kDLFloat, kDLBfloat, SCHED_DLPACK_BOOL};
  return {codes[type.kind], static_cast<uint8_t>(type.bits), 1};
}

DLDataType Entry::getResultElement(size_t index,
                                   const DLTensor *const *inputs) const {
  const SchedTensorType &type = getResultType(index);
  for (size_t i = 0; type.kind == SCHED_SIGNLESS && i < countInputs(); ++i)
    if (getInputType(i).kind == type.kind && getInputType(i).bits == type.bits)
      return inputs[i]->dtype;
  return getElement(type);
}

std::string Entry::getSignature() const {
  auto list = [&](size_t first, size_t count) {
    std::string text;
    for (const SchedTensorType *type :
         std::span(function->types + first, count))
      text.append(text.empty() ? "" : ", ").append(describeType(*type).chars);
    return "(" + text + ")";
  };
  return list(0, countInputs()) + " -> " + list(countInputs(), countResults());
}

} // namespace mlir::sched::runtime
