//===- Instances.h - A program, loaded in each context ----------*- C++ -*-===//
//
// A program's state heads a list that only grows, so a call reads it without a
// lock. A released entry stays in the list, and is used again.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_RUNTIME_INSTANCES_H
#define SCHED_RUNTIME_INSTANCES_H

#include "Status.h"
#include "sched/Program.h"

#include <cstdlib>
#include <pthread.h>

namespace mlir::sched::runtime {

class Lock {
public:
  explicit Lock(pthread_mutex_t &mutex) : mutex(mutex) {
    pthread_mutex_lock(&mutex);
  }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex); }

private:
  pthread_mutex_t &mutex;
};

/// Returns `count` zeroed objects for `free`, or null.
template <typename T>
T *allocate(size_t count) {
  // One more, since calloc may return null for none.
  return static_cast<T *>(calloc(count + 1, sizeof(T)));
}

inline SchedStatus checkAllocated(bool isAllocated) {
  return isAllocated ? kSuccess : failure(SCHED_UNAVAILABLE, "out of memory");
}

/// `Instance` is valid when zeroed, and its `unload(program)` frees whatever
/// part of it was loaded.
template <typename Instance>
class Instances {
public:
  /// `context` is not zero. `device` tells those of one context apart.
  Instances(const SchedProgram &program, uint64_t context, uint64_t device = 0)
      : program(program), context(context), device(device) {}

  /// Finds the instance, which `load(Instance &)` fills in the first time.
  template <typename Load>
  SchedStatus get(Instance *&instance, Load load) const {
    Entry *entry = find(context);
    if (!entry)
      SCHED_TRY(add(entry, load));
    instance = &entry->instance;
    return kSuccess;
  }

  /// No call may be using the instance.
  void release() const {
    Lock lock(mutex);
    if (Entry *entry = find(context)) {
      __atomic_store_n(&entry->context, kUnused, __ATOMIC_RELAXED);
      entry->instance.unload(program);
    }
  }

private:
  static constexpr uint64_t kUnused = 0;

  struct Entry {
    Entry *next;
    uint64_t context, device;
    Instance instance;
  };

  Entry *find(uint64_t wanted) const {
    auto *entry =
        static_cast<Entry *>(__atomic_load_n(program.state, __ATOMIC_ACQUIRE));
    for (; entry; entry = entry->next)
      if (__atomic_load_n(&entry->context, __ATOMIC_ACQUIRE) == wanted &&
          (wanted == kUnused || entry->device == device))
        break;
    return entry;
  }

  template <typename Load>
  [[gnu::cold]] SchedStatus add(Entry *&entry, Load load) const {
    Lock lock(mutex);
    if ((entry = find(context)))
      return kSuccess;
    if (!(entry = find(kUnused))) {
      SCHED_TRY(checkAllocated((entry = allocate<Entry>(1))));
      entry->next = static_cast<Entry *>(*program.state);
      __atomic_store_n(program.state, static_cast<void *>(entry),
                       __ATOMIC_RELEASE);
    }
    entry->device = device;
    entry->instance = {};
    SchedStatus status = load(entry->instance);
    if (status.code == SCHED_OK)
      __atomic_store_n(&entry->context, context, __ATOMIC_RELEASE);
    else
      entry->instance.unload(program);
    return status;
  }

  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

  const SchedProgram &program;
  uint64_t context, device;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_INSTANCES_H
