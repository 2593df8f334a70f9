//===- Recipes.cpp - Select a recipe and apply it -------------------------===//

#include "Transforms/Recipes.h"

#include "Transforms/AutoSchedule.h"
#include "Transforms/Utils.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kDefaultWorkgroup = 128;

LogicalResult sched::applyRecipe(RewriterBase &rewriter, Operation *root,
                                 const Target &target, const Recipe &recipe,
                                 Script *script) {
  for (KernelOp kernel : getKernels(root)) {
    if (isScheduled(kernel))
      continue;
    Schedule schedule(rewriter, kernel);
    schedule.recordIn(script);
    if (failed(recipe(schedule, target)) || failed(schedule.getStatus()))
      return failure();
  }
  return success();
}

static FailureOr<Recipe> parseX86(StringRef option, Location loc) {
  if (!option.empty() && option != "rule=proposed" && option != "rule=released")
    return emitError(loc) << "recipe 'x86' takes rule=proposed or "
                             "rule=released, not '"
                          << option << "'";
  auto rule = option == "rule=released" ? recipes::X86Rule::Released
                                        : recipes::X86Rule::Proposed;
  return Recipe([rule](Schedule &schedule, const Target &) {
    return recipes::x86(schedule, rule);
  });
}

static FailureOr<Recipe> parseACL(StringRef option, int64_t maxThreads,
                                  Location loc) {
  int64_t workgroup = std::min(kDefaultWorkgroup, maxThreads);
  auto [key, value] = option.split('=');
  if (!option.empty() &&
      (key != "workgroup" || value.getAsInteger(10, workgroup) ||
       workgroup < 1 || workgroup > maxThreads))
    return emitError(loc) << "recipe 'acl' takes workgroup=N, from 1 to "
                          << maxThreads << ", not '" << option << "'";
  return Recipe([workgroup](Schedule &schedule, const Target &target) {
    return recipes::acl(schedule, target, workgroup);
  });
}

FailureOr<Recipe> sched::parseRecipe(StringRef spec, const Target &target,
                                     Location loc) {
  constexpr StringLiteral kGPURecipes =
      "acl, adreno, cuda-global-pool, cuda-pool";
  auto [name, option] = spec.split(':');
  Recipe plain = llvm::StringSwitch<Recipe>(name)
                     .Case("adreno", recipes::adreno)
                     .Case("cuda-global-pool", recipes::cudaGlobalPool)
                     .Case("cuda-pool", recipes::cudaPool)
                     .Default(Recipe());
  if (!plain && name != "acl" && name != "x86")
    return emitError(loc) << "unknown recipe '" << name << "'; the recipes are "
                          << kGPURecipes << ", x86";
  if (target.isAscend())
    return emitError(loc) << "recipe '" << name
                          << "' is not for 'ascend', which has no recipes";
  if (name == "x86" && target.isGPU())
    return emitError(loc) << "recipe 'x86' is for a CPU, but the target is a "
                             "GPU; its recipes are "
                          << kGPURecipes;
  if (name == "x86")
    return parseX86(option, loc);
  if (!target.isGPU())
    return emitError(loc) << "recipe '" << name
                          << "' is for a GPU, but the target is a CPU; name a "
                             "GPU target, or use 'x86'";
  if (name == "acl")
    return parseACL(option, target.maxThreads, loc);
  if (!option.empty())
    return emitError(loc) << "recipe '" << name << "' takes no options";
  return plain;
}
