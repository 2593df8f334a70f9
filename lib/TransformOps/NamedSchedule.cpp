//===- NamedSchedule.cpp - A schedule that a script edits by name ---------===//

#include "NamedSchedule.h"

#include "Transforms/Utils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::sched;

std::string sched::listNames(ArrayRef<std::string> names) {
  return names.empty() ? "none" : '"' + llvm::join(names, "\", \"") + '"';
}

template <typename T, typename GetName>
T NamedSchedule::find(StringRef name, StringRef kind, const Twine &owner,
                      ArrayRef<T> candidates, GetName getName) {
  SmallVector<std::string> names;
  for (T candidate : candidates)
    names.emplace_back(getName(candidate));
  auto matches = llvm::count(names, name);
  if (matches == 1)
    return candidates[llvm::find(names, name) - names.begin()];
  if (succeeded(getStatus()))
    emitError(loc) << owner.str() << " has "
                   << (matches == 0 ? "no " : "more than one ") << kind << " \""
                   << name << "\"; it has " << listNames(names);
  abandon();
  return {};
}

std::string NamedSchedule::quoteKernel() const {
  return "kernel " + listNames(getKernel().getName().str());
}

StageOp NamedSchedule::stage(StringRef name) {
  return find<StageOp>(name, "stage", quoteKernel(), getKernel().getStages(),
                       [](StageOp stage) { return stage.getName(); });
}

SmallVector<StageOp> NamedSchedule::stages(ArrayAttr names) {
  return llvm::map_to_vector(names.getAsValueRange<StringAttr>(),
                             [&](StringRef name) { return stage(name); });
}

Value NamedSchedule::loop(StageOp stage, StringRef name) {
  if (!stage)
    return nullptr;
  return find<Value>(name, "loop", quote(stage),
                     SmallVector<Value>(stage.getLeaves()), getAxisName);
}

SmallVector<Value> NamedSchedule::loops(StageOp stage, ArrayAttr names) {
  return llvm::map_to_vector(names.getAsValueRange<StringAttr>(),
                             [&](StringRef name) { return loop(stage, name); });
}

Value NamedSchedule::axis(StringRef name) {
  SmallVector<Value> all;
  for (Operation &op : *getKernel().getBody())
    llvm::copy_if(op.getResults(), std::back_inserter(all), isAxis);
  return find<Value>(name, "axis", quoteKernel(), all, getAxisName);
}

SmallVector<Value> NamedSchedule::axes(ArrayAttr names) {
  return llvm::map_to_vector(names.getAsValueRange<StringAttr>(),
                             [&](StringRef name) { return axis(name); });
}

Value NamedSchedule::tensor(StringRef name) {
  SmallVector<Value> all = getKernel().getInputs();
  for (StageOp stage : getKernel().getStages())
    llvm::append_range(all, stage.getResults());
  return find<Value>(name, "tensor", quoteKernel(), all, [&](Value tensor) {
    return getTensorName(getKernel(), tensor);
  });
}

Mapping NamedSchedule::mapping(StringRef name) {
  auto all = llvm::map_to_vector(
      llvm::seq_inclusive(0U, getMaxEnumValForMapping()),
      [](unsigned number) { return static_cast<Mapping>(number); });
  return find<Mapping>(name, "mapping", "the dialect", all, stringifyMapping);
}
