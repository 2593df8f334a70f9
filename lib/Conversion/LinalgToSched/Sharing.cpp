//===- Sharing.cpp - Which expressions of a kernel become stages ----------===//

#include "Plan.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// Whether an op takes longer than keeping its result does.
static bool isCostly(Expr x) {
  if (x->is<math::AbsFOp, math::AbsIOp, math::CopySignOp, math::FmaOp>())
    return false;
  return (x->name && x->name->getDialectNamespace() == "math") ||
         x->is<arith::DivFOp, arith::RemFOp>();
}

static std::string getStageName(Expr x) {
  if (x->is<arith::DivFOp>() && x->operands[0]->stage &&
      x->operands[0]->stage->name == "sum" && x->operands[1]->isHost)
    return "mean";
  return x->name ? x->name->stripDialect().str() : "value";
}

namespace {

/// Finds the expressions to keep. Only what its stage is sure to evaluate can
/// leave it.
class SharingAnalysis {
public:
  SharingAnalysis(ExprBuilder &exprs, const Kernel &kernel)
      : kernel(kernel), leader(*kernel.front()) {
    for (unsigned axis : leader.reduced) {
      reducedVariables.push_back(*leader.axes[axis].variable.asAtom());
      mayBeEmpty |= !exprs.isNonNegative(leader.axes[axis].extent - 1);
    }
    Exprs roots;
    for (Stage *stage : kernel) {
      if (stage->spatial.size() + stage->reduced.size() != leader.axes.size())
        continue;
      for (Expr value : stage->values) {
        roots.push_back(value);
        uses.push_back({value, getBit(stage)});
        usedBy[value] |= getBit(stage);
      }
    }
    nodes = collect(roots, /*onlyUnconditional=*/true);
    findUses();
  }

  bool variesInReduction(Expr x) const {
    return llvm::any_of(reducedVariables, [&](Atom variable) {
      return llvm::is_contained(x->variables, variable);
    });
  }

  /// Operands come first.
  Exprs findKept() const {
    DenseSet<Expr> whereStagesMeet;
    for (auto [x, stages] : uses)
      if (stages != usedBy.at(x))
        whereStagesMeet.insert(x);

    Exprs kept;
    DenseSet<Expr> costly, afterReduction;
    for (Expr x : nodes) {
      auto hasOperandIn = [&](const DenseSet<Expr> &set) {
        return llvm::any_of(x->operands,
                            [&](Expr y) { return set.contains(y); });
      };
      bool canKeep = x->kind != Node::Kind::Read && !x->type.isIndex();
      if (reducedVariables.empty() || variesInReduction(x)) {
        if (!isCostly(x) && !hasOperandIn(costly))
          continue;
        if (canKeep && whereStagesMeet.contains(x))
          kept.push_back(x);
        else
          costly.insert(x);
      } else if (llvm::is_contained(kernel, x->stage) ||
                 hasOperandIn(afterReduction)) {
        afterReduction.insert(x);
        if (canKeep && usedInReduction.contains(x) &&
            (x->isSpeculatable || !mayBeEmpty))
          kept.push_back(x);
      }
    }
    return kept;
  }

private:
  uint64_t getBit(Stage *stage) const {
    return uint64_t{1} << (llvm::find(kernel, stage) - kernel.begin());
  }

  void findUses() {
    for (Expr x : llvm::reverse(nodes)) {
      uint64_t stages = usedBy.at(x);
      for (auto [position, operand] : llvm::enumerate(x->operands)) {
        if (x->isConditional(position))
          continue;
        uses.push_back({operand, stages});
        usedBy[operand] |= stages;
        if (variesInReduction(x))
          usedInReduction.insert(operand);
      }
    }
  }

  const Kernel &kernel;
  const Stage &leader;
  SmallVector<Atom> reducedVariables;
  bool mayBeEmpty = false;
  /// What the stages over all axes evaluate.
  Exprs nodes;
  /// The stages, as bits, that need a node: for each of its uses, and in all.
  SmallVector<std::pair<Expr, uint64_t>> uses;
  DenseMap<Expr, uint64_t> usedBy;
  DenseSet<Expr> usedInReduction;
};

} // namespace

static void appendAfterProducers(Stage *stage, const Kernel &kernel,
                                 SetVector<Stage *> &sorted) {
  if (sorted.contains(stage) || !llvm::is_contained(kernel, stage))
    return;
  for (Expr read : stage->getReads())
    appendAfterProducers(read->stage, kernel, sorted);
  sorted.insert(stage);
}

/// Two kinds of expression are kept: a costly one that several stages need,
/// like softmax's `exp`, and one that follows a reduction and is the same all
/// along the reduced axes, like a mean.
void Plan::shareExpressions(Kernel &kernel) {
  const Kernel original = kernel;
  const Stage &leader = *original.front();
  SharingAnalysis analysis(exprs, original);

  auto allAxes = llvm::to_vector(llvm::seq<unsigned>(leader.axes.size()));
  for (Stage *stage : original)
    if (stage->spatial.size() == allAxes.size())
      allAxes = stage->spatial;

  Substitution reads;
  DenseSet<Stage *> keepers;
  for (Expr x : analysis.findKept()) {
    ArrayRef<unsigned> axes = analysis.variesInReduction(x)
                                  ? ArrayRef(allAxes)
                                  : ArrayRef(leader.spatial);
    const auto *existing = llvm::find_if(original, [&](Stage *stage) {
      return !stage->combiner && stage->values[0] == x &&
             stage->spatial.size() == axes.size();
    });
    if (existing == original.end())
      kernel.push_back(&stages.emplace_back(
          Stage{.name = getStageName(x),
                .loc = x->origin ? x->origin->getLoc() : leader.loc,
                .axes = leader.axes,
                .spatial = llvm::to_vector(axes)}));
    Stage *keeper = existing == original.end() ? kernel.back() : *existing;
    keeper->values = {exprs.substitute(x, reads)};
    keepers.insert(keeper);
    reads.exprs[x] =
        exprs.read(keeper, 0, keeper->getVariables(keeper->spatial));
  }

  SetVector<Stage *> sorted;
  for (Stage *stage : original)
    if (!keepers.contains(stage))
      stage->substitute(exprs, reads);
  for (Stage *stage : original)
    appendAfterProducers(stage, kernel, sorted);
  kernel.assign(sorted.begin(), sorted.end());
}
