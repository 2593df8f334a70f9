//===- Recipes.h - Fixed rules that schedule a kernel -----------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_RECIPES_H
#define SCHED_TRANSFORMS_RECIPES_H

#include "Target/Target.h"
#include "Transforms/Schedule.h"

#include <functional>

namespace mlir::sched {

/// Schedules one kernel with the primitives. Any such function is a recipe. It
/// fails after a diagnostic; the schedule's own status need not be returned.
using Recipe = std::function<LogicalResult(Schedule &, const Target &)>;

/// Applies `recipe` to each kernel in `root` that has no schedule yet, and
/// adds its steps to `script` unless that is null.
LogicalResult applyRecipe(RewriterBase &rewriter, Operation *root,
                          const Target &target, const Recipe &recipe,
                          Script *script = nullptr);

/// Reads the name of a published recipe and its options, such as `adreno` or
/// `acl:workgroup=128`, or reports at `loc` why `target` has no such recipe.
FailureOr<Recipe> parseRecipe(StringRef spec, const Target &target,
                              Location loc);

/// The published recipes, which docs/Recipes.md describes.
namespace recipes {

enum class X86Rule : uint8_t { Proposed, Released };

LogicalResult adreno(Schedule &schedule, const Target &target);
LogicalResult x86(Schedule &schedule, X86Rule rule);
LogicalResult cudaPool(Schedule &schedule, const Target &target);
LogicalResult cudaGlobalPool(Schedule &schedule, const Target &target);
LogicalResult acl(Schedule &schedule, const Target &target, int64_t workgroup);

} // namespace recipes
} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_RECIPES_H
