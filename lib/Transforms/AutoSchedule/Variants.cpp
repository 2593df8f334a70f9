//===- Variants.cpp - Classes of dynamic sizes ----------------------------===//
//
// Each variant is scheduled for the largest sizes that it admits, so the lists
// here only have to cut the sizes where the best schedule changes. They are
// short because each entry costs compile time. The first match runs.
//
//===----------------------------------------------------------------------===//

#include "CPU.h"
#include "GPU.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// Collects variants in terms of a phase's sizes.
struct VariantList {
  explicit VariantList(const Phase &phase)
      : outputs(phase.getAxes(false)), reduced(phase.getAxes(true)),
        read(phase.runs.back().axes),
        written(phase.outputRuns.empty() ? read
                                         : phase.outputRuns.back().axes) {}

  void add(const Twine &name, ArrayRef<ExtentRequirement> extents) {
    variants.push_back({name.str(), SmallVector<ExtentRequirement>(extents)});
  }

  /// The spatial and reduced axes, and the innermost runs of input and result.
  SmallVector<Value> outputs, reduced, read, written;
  SmallVector<Variant, 0> variants;
};

ExtentRequirement atLeast(ArrayRef<Value> axes, int64_t least) {
  return {.axes = SmallVector<Value>(axes), .atLeast = least};
}
ExtentRequirement atMost(ArrayRef<Value> axes, int64_t most) {
  return {.axes = SmallVector<Value>(axes), .atMost = most};
}
ExtentRequirement exactly(ArrayRef<Value> axes, int64_t size) {
  return {.axes = SmallVector<Value>(axes), .atLeast = size, .atMost = size};
}
ExtentRequirement multipleOf(ArrayRef<Value> axes, int64_t factor) {
  return {.axes = SmallVector<Value>(axes), .multipleOf = factor};
}
} // namespace

SmallVector<Variant, 0> sched::proposeGPUVariants(const Phase &phase,
                                                  const Target &target) {
  if (phase.runs.empty())
    return {};
  VariantList list(phase);
  int64_t lanes = getWidestLanes(phase, target);
  ExtentRequirement aligned = multipleOf(list.read, lanes);

  if (list.reduced.empty() || phase.hasWindow) {
    if (phase.isTranspose()) {
      list.add("three",
               {exactly(list.read, 3), multipleOf(list.written, lanes)});
      list.add("narrow",
               {atMost(list.read, 4), multipleOf(list.written, lanes)});
      if (phase.runs.size() > 2)
        list.add("short", {atMost(list.read, 32), atMost(list.written, 32)});
      // A tile is long on one side if the other is short.
      for (int64_t most : {8, 32}) {
        list.add("from" + Twine(most), atMost(list.read, most));
        list.add("to" + Twine(most), atMost(list.written, most));
      }
      list.add("aligned", {aligned, multipleOf(list.written, lanes)});
    } else if (phase.outputRuns.size() > 1) {
      bool slides = phase.hasWindow && phase.runs.back().isReduced &&
                    list.outputs.size() > 1;
      ArrayRef<Value> rows = ArrayRef(list.outputs).drop_back().take_back();
      // A tile of large windows would be mostly empty on a small plane.
      constexpr int64_t kLargeWindow = 25;
      if (slides && phase.reduced.least >= kLargeWindow) {
        Value row = list.outputs.back();
        for (int64_t most : {24, 64})
          list.add("upto" + Twine(most),
                   {atMost(rows, most), atMost(row, most)});
        list.add("wide", {atLeast(row, 64), multipleOf(row, lanes)});
      }
      // Windows that slide share loads between rows, if there are enough.
      if (slides) {
        list.add("tall", atLeast(rows, 8));
      } else {
        // Enough channels fill a tile.
        if (phase.hasWindow && phase.reduced.least >= kLargeWindow)
          list.add("deep",
                   {atLeast(list.written, 32), multipleOf(list.written, 2)});
        list.add("aligned", multipleOf(list.written, lanes));
        if (phase.hasWindow && lanes > 4)
          list.add("pairs", multipleOf(list.written, 2));
      }
    }
    return list.variants;
  }

  bool isRow = phase.runs.back().isReduced, hasPasses = phase.countPasses() > 1;
  if (hasPasses && !phase.reduced.isStatic()) {
    // A few rows are bound by latency, as in decoding.
    bool writesRows = isRow && phase.isFull(phase.getRoot());
    if (writesRows)
      list.add("latency",
               {atMost(list.outputs, 64), atMost(list.reduced, 8192), aligned});
    // A row that fits on chip needs a bound. Steps of four waste few registers.
    SmallVector<int64_t> bounds{8, 32, 256};
    if (isRow)
      bounds = {16, 64, 256, 1024, 4096, 16384};
    // Only a row that is written again is worth crowded registers.
    if (writesRows)
      bounds.append({32768, 131072});
    for (int64_t most : bounds)
      list.add("upto" + Twine(most), {atMost(list.reduced, most), aligned});
    for (int64_t most :
         isRow ? SmallVector<int64_t>{8, 24, 64, 256, 1024, 3072, 8192}
               : SmallVector<int64_t>{8, 32, 128})
      list.add("odd" + Twine(most), atMost(list.reduced, most));
  }

  ExtentRequirement isLong = atLeast(list.reduced, 8192);
  if (isRow) {
    if (phase.reduced.typical >= isLong.atLeast) {
      // A row in several pieces has no origin, and needs aligned pieces.
      if (phase.runs.size() > 2)
        list.add("pieces", {atMost(list.outputs, 512), isLong, aligned});
      list.add("fewest", {atMost(list.outputs, 8), isLong});
      list.add("fewer", {atMost(list.outputs, 48), isLong});
      list.add("few", {atMost(list.outputs, 256), isLong});
    }
    if (!hasPasses && !phase.reduced.isStatic()) {
      list.add("upto4", atMost(list.reduced, 4));
      list.add("upto32", {atMost(list.reduced, 32), aligned});
      list.add("upto64", atMost(list.reduced, 64));
      list.add("upto1024", {atMost(list.reduced, 1024), aligned});
      list.add("odd1024", atMost(list.reduced, 1024));
    }
  } else {
    isLong.atLeast = 256;
    if (phase.reduced.typical >= isLong.atLeast) {
      list.add("narrow", {atMost(list.outputs, 8), isLong});
      if (phase.runs.size() > 2) {
        // Blocked layouts, such as NCHW4c, have a vector of channels.
        for (int64_t size : {4, 8})
          if (!hasPasses)
            list.add("of" + Twine(size), {exactly(list.read, size),
                                          atLeast(list.outputs, 8192), isLong});
        list.add("batch", {atMost(list.read, 8), isLong});
      }
      list.add("fewest", {atMost(list.outputs, 256), isLong, aligned});
      list.add("few", {atMost(list.outputs, 16384), isLong, aligned});
      list.add("narrow32", {atMost(list.outputs, 32), isLong});
      list.add("fewestodd", {atMost(list.outputs, 512), isLong});
      list.add("fewodd", {atMost(list.outputs, 4096), isLong});
    }
    if (!hasPasses && !phase.reduced.isStatic()) {
      // A thread for each vector of columns fills the device.
      list.add("many", {atLeast(list.outputs, getThreadsToFill(target) * lanes),
                        aligned});
      for (int64_t most : {8, 64, 256}) {
        list.add("upto" + Twine(most), {atMost(list.reduced, most), aligned});
        list.add("odd" + Twine(most), atMost(list.reduced, most));
      }
    }
  }
  list.add("aligned", aligned);
  return list.variants;
}

SmallVector<Variant, 0> sched::proposeCPUVariants(const Phase &phase,
                                                  const Target &target) {
  if (phase.runs.empty())
    return {};
  VariantList list(phase);
  int64_t width = getRegisterLanes(phase, target);

  if (list.reduced.empty() || phase.hasWindow) {
    if (phase.isTranspose()) {
      int64_t tile = std::min<int64_t>(width, 16);
      // Images go from channels last to channels first, and back.
      for (int64_t size : {3, 4}) {
        list.add("from" + Twine(size),
                 {exactly(list.read, size), atLeast(list.written, width)});
        list.add("to" + Twine(size),
                 {exactly(list.written, size), atLeast(list.read, width)});
      }
      list.add("whole",
               {atLeast(list.read, tile), atLeast(list.written, tile)});
      if (phase.runs.size() > 2)
        list.add("short", {atMost(list.read, 31), atMost(list.written, 31)});
    } else if (phase.hasWindow && phase.runs.back().isReduced) {
      // Windows that slide share loads between rows, if there are enough.
      if (ArrayRef<Value> rows = ArrayRef(list.outputs).drop_back().take_back();
          !rows.empty())
        list.add("tall", {atLeast(rows, 8), atLeast(list.written, width),
                          atMost(list.written, 512)});
      list.add("rows",
               {atLeast(list.written, width), atMost(list.written, 512)});
      list.add("tiny", atMost(list.written, width));
    } else if (phase.outputRuns.size() > 1) {
      // A few channels share a register with their neighbours'. A window's
      // rows are buffered whole.
      ArrayRef<Value> positions =
          ArrayRef(list.outputs).drop_back(list.written.size()).take_back();
      for (int64_t size : {2, 3, 4})
        list.add("of" + Twine(size),
                 {exactly(list.written, size), atLeast(positions, width / 2),
                  atMost(positions, phase.hasWindow ? 256 : 0)});
      // With a bound on the rows, tasks can be made of several.
      list.add("wide", atLeast(list.written, width * 4));
      for (int64_t least : {width * 2, width})
        list.add("from" + Twine(least), {atLeast(list.written, least),
                                         atMost(list.written, least * 2)});
      list.add("narrow", atMost(list.written, width));
    }
    return list.variants;
  }

  bool hasPasses = phase.countPasses() > 1;
  if (phase.runs.back().isReduced) {
    if (phase.reduced.typical * phase.widestBytes >= kTaskBytes && !hasPasses)
      list.add("few",
               {atMost(list.outputs, 16),
                atLeast(list.reduced, 2 * kTaskBytes / phase.widestBytes)});
    if (!phase.runs.back().size.isStatic()) {
      ExtentRequirement hasRows = atLeast(list.outputs, width);
      for (int64_t size : {2, 3, 4})
        list.add("of" + Twine(size), {exactly(list.read, size), hasRows});
      for (int64_t most : {width / 2, width, width * 2, width * 16})
        list.add("upto" + Twine(most), {atMost(list.read, most),
                                        atMost(list.reduced, 4096), hasRows});
      if (hasPasses)
        list.add("cached", atMost(list.reduced, 16384));
    }
    return list.variants;
  }

  ExtentRequirement isWide = atLeast(list.read, width * 4);
  if (hasPasses)
    list.add("cached", {atMost(list.reduced, 256), isWide});
  else if (phase.reduced.typical >= 256)
    list.add("few",
             {atMost(list.outputs, 8192), atLeast(list.reduced, 256), isWide});
  list.add("wide", isWide);
  ExtentRequirement isTall = atLeast(list.reduced, 4096);
  for (int64_t size : {2, 3, 4})
    list.add("of" + Twine(size),
             {exactly(list.read, size), atLeast(list.reduced, 64)});
  if (!hasPasses)
    list.add("thin", {atMost(list.outputs, width), isTall});
  list.add("thins", atMost(list.read, width));
  if (!hasPasses)
    list.add("narrow",
             {atMost(list.read, width * 4), atMost(list.outputs, 256), isTall});
  list.add("pairs", atMost(list.read, width * 2));
  list.add("batch", atMost(list.read, width * 4));
  return list.variants;
}
