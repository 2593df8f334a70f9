//===- SharedObject.h - Libraries that are opened at run time ---*- C++ -*-===//

#ifndef SCHED_RUNTIME_SHAREDOBJECT_H
#define SCHED_RUNTIME_SHAREDOBJECT_H

#include <cstdio>
#include <dlfcn.h>

namespace mlir::sched::runtime {

/// A library that stays open for good, and the first error in using it.
class SharedObject {
public:
  void open(const char *name) {
    handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
      noteError();
  }

  /// The caller's handles come from the library that the process already uses,
  /// which `symbol` finds. That may be a vendor's or a simulator, not `name`.
  void openUnlessLinked(const char *name, const char *symbol) {
    if (dlsym(RTLD_DEFAULT, symbol))
      handle = RTLD_DEFAULT;
    else
      open(name);
  }

  template <typename Function>
  void bind(Function *&function, const char *name) {
    if (getError())
      return;
    function = reinterpret_cast<Function *>(dlsym(handle, name));
    if (!function)
      noteError();
  }

  const char *getError() const { return *error ? error : nullptr; }

private:
  void noteError() { snprintf(error, sizeof error, "%s", dlerror()); }

  void *handle = nullptr;
  char error[256] = "";
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_SHAREDOBJECT_H
