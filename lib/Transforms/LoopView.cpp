//===- LoopView.cpp - Schedules as pseudo-code ----------------------------===//

#include "Transforms/LoopView.h"

#include "Dialect/Sched/LoopTree.h"
#include "Transforms/Passes.h"
#include "Transforms/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

namespace mlir::sched {
#define GEN_PASS_DEF_PRINTLOOPS
#include "Transforms/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

template <typename Range, typename Format>
static std::string joinMapped(Range &&items, StringRef separator,
                              Format format) {
  SmallVector<std::string> texts;
  for (auto item : items)
    texts.push_back(format(item));
  return llvm::join(texts, separator);
}

/// An extent as a number, or in terms of those of the kernel's own axes.
static std::string formatExtent(Value axis);

static std::string formatProduct(ValueRange axes) {
  int64_t constant = 1;
  SmallVector<std::string> factors;
  for (Value axis : axes) {
    int64_t extent = getStaticExtent(axis), product = 0;
    if (ShapedType::isDynamic(extent) ||
        llvm::MulOverflow(constant, extent, product))
      factors.push_back(formatExtent(axis));
    else
      constant = product;
  }
  if (constant != 1 || factors.empty())
    factors.push_back(std::to_string(constant));
  return llvm::join(factors, "*");
}

static std::string formatExtent(Value axis) {
  if (int64_t extent = getStaticExtent(axis); ShapedType::isStatic(extent))
    return std::to_string(extent);
  if (auto fuse = axis.getDefiningOp<FuseOp>())
    return formatProduct(fuse.getAxes());
  auto split = axis.getDefiningOp<SplitOp>();
  if (!split)
    return '|' + getAxisName(axis) + '|';
  std::string whole = formatExtent(split.getAxis());
  if (uint64_t slack = split.getAlignment().value_or(1) - 1)
    whole = llvm::formatv("({0} + {1})", whole, slack);
  return llvm::formatv("ceil({0}/{1})", whole, split.getFactor());
}

static std::string formatConditions(KernelOp kernel) {
  SmallVector<std::string> conditions;
  for (RequireDenseOp dense : kernel.getOps<RequireDenseOp>()) {
    conditions.emplace_back("dense");
    if (dense.getAlignment() > 1)
      conditions.push_back(
          llvm::formatv("aligned to {0} bytes", dense.getAlignment()));
  }
  for (RequireExtentOp extent : kernel.getOps<RequireExtentOp>()) {
    std::string size = formatProduct(extent.getAxes());
    for (auto [format, bound] :
         {std::pair("{0} >= {1}", extent.getAtLeast()),
          std::pair("{0} <= {1}", extent.getAtMost()),
          std::pair("{0} % {1} == 0", extent.getMultipleOf())})
      if (bound)
        conditions.push_back(llvm::formatv(format, size, *bound));
  }
  if (conditions.empty())
    return kernel.isFallback() ? " otherwise" : "";
  return " if " + llvm::join(conditions, ", ");
}

namespace {
class KernelPrinter {
public:
  KernelPrinter(KernelOp kernel, raw_ostream &os)
      : kernel(kernel), os(os), algebra(kernel),
        tree(*LoopTree::build(kernel, algebra)) {}

  void print();

private:
  raw_ostream &line(unsigned indent) { return os.indent(2 * indent); }
  std::string formatIndex(const IndexExpr &expr);
  std::string formatAtom(IndexExpr::Atom atom);
  std::string formatElement(Value tensor, ValueRange indices);
  std::string formatLaunch(const StageNode &root);
  void printBuffer(const StageNode &node, unsigned indent);
  void printLoop(const StageNode &node, unsigned depth, unsigned indent);
  void printStatement(StageOp stage, unsigned indent);
  void printFrom(const StageNode &node, unsigned depth, unsigned indent,
                 bool repeats);

  KernelOp kernel;
  raw_ostream &os;
  IndexAlgebra algebra;
  LoopTree tree;
};
} // namespace

std::string KernelPrinter::formatAtom(IndexExpr::Atom atom) {
  using Kind = IndexAlgebra::AtomInfo::Kind;
  const IndexAlgebra::AtomInfo &info = algebra.getAtom(atom);
  if (info.kind == Kind::FloorDiv || info.kind == Kind::Min)
    return llvm::formatv("{0}({1}, {2})",
                         info.kind == Kind::Min ? "min" : "div",
                         formatIndex(info.lhs), formatIndex(info.rhs));
  return info.kind == Kind::Value ? getAxisName(info.value) : "?";
}

std::string KernelPrinter::formatIndex(const IndexExpr &expr) {
  std::string text;
  auto addTerm = [&](int64_t coefficient, std::string atoms) {
    if (!text.empty() || coefficient < 0)
      text += text.empty() ? "-" : coefficient < 0 ? " - " : " + ";
    uint64_t size = llvm::AbsoluteValue(coefficient);
    if (size != 1 || atoms.empty())
      atoms += (atoms.empty() ? "" : "*") + std::to_string(size);
    text += atoms;
  };
  for (const IndexExpr::Term &term : expr.getTerms())
    addTerm(term.coefficient,
            joinMapped(term.atoms, "*",
                       [&](IndexExpr::Atom atom) { return formatAtom(atom); }));
  if (expr.getConstantTerm() != 0 || text.empty())
    addTerm(expr.getConstantTerm(), "");
  return text;
}

std::string KernelPrinter::formatElement(Value tensor, ValueRange indices) {
  return getTensorName(kernel, tensor) + '[' +
         joinMapped(indices, ", ",
                    [&](Value index) {
                      return isAxis(index) ? getAxisName(index)
                                           : formatIndex(algebra.get(index));
                    }) +
         ']';
}

std::string KernelPrinter::formatLaunch(const StageNode &root) {
  const StageNode *widest = &root;
  if (!root.attached.empty() && root.attached.front()->isFinishedByLastBlock)
    widest = root.attached.front();
  std::map<Mapping, SmallVector<Value>> axes;
  for (Loop loop : widest->nest.getLoops())
    if (loop.isGrid())
      axes[loop.mapping].push_back(loop.axis);
  if (axes.contains(Mapping::Core))
    return formatProduct(axes[Mapping::Core]) + " tasks";
  if (axes.empty() && root.threads == ThreadShape{1, 1, 1, 1})
    return "1 thread";

  auto formatShape = [](SmallVector<std::string> sizes) {
    while (sizes.size() > 1 && sizes.back() == "1")
      sizes.pop_back();
    return llvm::join(sizes, " x ");
  };
  std::string text = formatShape({formatProduct(axes[Mapping::BlockX]),
                                  formatProduct(axes[Mapping::BlockY]),
                                  formatProduct(axes[Mapping::BlockZ])});
  if (int64_t blocks = root.threads[kClusterDim]; blocks > 1)
    text += " clusters of " + std::to_string(blocks);
  return text + " blocks of " +
         formatShape({std::to_string(root.threads[0]),
                      std::to_string(root.threads[1]),
                      std::to_string(root.threads[2])}) +
         " threads";
}

void KernelPrinter::printBuffer(const StageNode &node, unsigned indent) {
  const Storage &storage = node.storage;
  std::string shape = storage.scope == Scope::Global
                          ? joinMapped(storage.dims, ", ", formatExtent)
                          : joinMapped(storage.shape, ", ", [](int64_t size) {
                              return std::to_string(size);
                            });
  for (Value result : node.getStage().getResults())
    if (!llvm::is_contained(kernel.getYielded(), result))
      line(indent) << stringifyScope(storage.scope) << ' '
                   << getTensorName(kernel, result) << ": "
                   << getElementTypeOrSelf(result) << '[' << shape << "]\n";
}

void KernelPrinter::printLoop(const StageNode &node, unsigned depth,
                              unsigned indent) {
  Loop loop = node.nest.getLoops()[depth];
  line(indent) << (loop.mapping == Mapping::Serial
                       ? "for"
                       : stringifyMapping(loop.mapping))
               << ' ' << getAxisName(loop.axis) << " in "
               << formatExtent(loop.axis);
  SmallVector<std::string> notes;
  if (getRole(node.getStage(), loop.axis) == Role::Reduced)
    notes.emplace_back("reduced");
  if (std::optional<int64_t> bound = node.nest.getBound(depth);
      bound && ShapedType::isDynamic(getStaticExtent(loop.axis)))
    notes.push_back("at most " + std::to_string(*bound));
  LoopSet tiles = node.nest.getLoopsWhere(&Loop::isTile);
  if (loop.isTile() && static_cast<uint64_t>(llvm::popcount(tiles >> depth)) <=
                           node.getStage().getPacked().value_or(0))
    notes.emplace_back("packed");
  // A partial tile is noted at the first loop over the split's tiles.
  for (Operation *relation : node.nest.getRelations()) {
    auto split = dyn_cast<SplitOp>(relation);
    if (!split ||
        getLoopIndices(node.nest.getLeaves(split.getOuter())).front() != depth)
      continue;
    if (split.getOrigin())
      notes.push_back(llvm::formatv("aligned to {0} in {1}",
                                    *split.getAlignment(),
                                    getTensorName(kernel, split.getOrigin())));
    if (split.getOrigin() ||
        !algebra.isMultipleOf(algebra.getExtent(split.getAxis()),
                              static_cast<int64_t>(split.getFactor())))
      notes.push_back("tail " + stringifyTail(split.getTail()).str());
  }
  os << (notes.empty() ? "" : " (" + llvm::join(notes, ", ") + ")") << ":\n";
}

void KernelPrinter::printStatement(StageOp stage, unsigned indent) {
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> reads;
  stage.getBody().walk([&](ReadOp read) {
    reads.insert(formatElement(read.getSource(), read.getIndices()));
  });
  std::string value = llvm::join(reads, ", ");
  if (!llvm::all_of(stage.getYielded(), [](Value yielded) {
        return yielded.getDefiningOp<ReadOp>();
      }))
    value = "f(" + value + ")";
  line(indent) << formatElement(stage.getResult(0), stage.getSpatial()) << ' '
               << (stage.isReduction() ? stage.getCombinerOp().getName() : "")
               << "= " << value << '\n';
}

/// Prints what is inside the first `depth` loops of `node`, which run more than
/// once in a thread if `repeats`.
void KernelPrinter::printFrom(const StageNode &node, unsigned depth,
                              unsigned indent, bool repeats) {
  auto guests = llvm::filter_to_vector(
      node.attached, [&](StageNode *guest) { return guest->depth == depth; });
  bool hasThreads = node.getRoot().threads != ThreadShape{1, 1, 1, 1};
  auto printBarrierIf = [&](bool isNeeded) {
    if (isNeeded && hasThreads)
      line(indent) << "barrier\n";
  };
  printBarrierIf(repeats &&
                 llvm::any_of(guests, std::mem_fn(&StageNode::needsBarrier)));
  SmallVector<StageOp> pending;
  for (const StageNode *guest : guests) {
    if (tree.readsAny(*guest, pending)) {
      printBarrierIf(true);
      pending.clear();
    }
    if (guest->storage.scope != Scope::Global)
      printBuffer(*guest, indent);
    printFrom(*guest, depth, indent, repeats);
    if (guest->isFinishedByLastBlock)
      line(indent++) << "in the last block to get here:\n";
    else if (guest->needsBarrier)
      pending.push_back(guest->getStage());
  }
  printBarrierIf(!pending.empty());

  if (depth == node.nest.getLoops().size())
    return printStatement(node.getStage(), indent);
  printLoop(node, depth, indent);
  repeats |= node.nest.getLoops()[depth].isSequential() &&
             node.nest.getBound(depth) != 1;
  printFrom(node, depth + 1, indent + 1, repeats);
}

void KernelPrinter::print() {
  os << "kernel " << kernel.getNameAttr() << formatConditions(kernel) << ":\n";
  for (const StageNode &node : tree.getNodes())
    if (node.storage.scope == Scope::Global)
      printBuffer(node, 1);
  for (const StageNode *root : tree.getLaunches()) {
    line(1) << "launch " << formatLaunch(*root) << ":\n";
    printFrom(*root, 0, 2, /*repeats=*/false);
  }
}

std::string sched::getLoopView(Operation *root) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::ListSeparator separator("\n");
  for (KernelOp first : getKernels(root))
    if (!first.isFallback())
      for (KernelOp kernel = first; kernel; kernel = kernel.getFallbackKernel())
        KernelPrinter(kernel, os << separator).print();
  return text;
}

namespace {
struct PrintLoopsPass : sched::impl::PrintLoopsBase<PrintLoopsPass> {
  void runOnOperation() override {
    // Threads that work on other functions may print too, so this is one write
    // through a stream of its own.
    llvm::raw_fd_ostream(fileno(stdout), /*shouldClose=*/false,
                         /*unbuffered=*/true)
        << getLoopView(getOperation());
    markAllAnalysesPreserved();
  }
};
} // namespace
