//===- ACL.cpp - The Arm Compute Library's OpenCL reduction ---------------===//

#include "Operator.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::recipes;

namespace {
/// ACL counts axes from the innermost.
enum Axis : uint8_t { X, Y, Z, W };
} // namespace

static constexpr int64_t kMaxLanes = 16;

/// The axes of the reduction's input, innermost first and with at least ACL's
/// four. A dimension of extent 1 is null.
static SmallVector<Value> getInputAxes(const Operator &op) {
  SmallVector<Value> own = op.reduction.getAxes(), axes;
  for (Value index : op.getMainRead().getIndices())
    axes.push_back(matchPattern(index, m_Constant()) ? Value() : index);
  // Behind an inlined producer, the input has the order of the kernel's axes.
  auto read = llvm::filter_to_vector(axes, [](Value axis) { return axis; });
  if (!std::ranges::is_permutation(read, own)) {
    axes = own;
    llvm::sort(axes, [](Value a, Value b) {
      return a.getDefiningOp()->isBeforeInBlock(b.getDefiningOp());
    });
  }
  std::ranges::reverse(axes);
  axes.resize(std::max<size_t>(axes.size(), W + 1));
  return axes;
}

static bool isMinOrMax(const Operator &op) {
  StringRef name = op.reduction.getCombinerOp().getName();
  return name == "min" || name == "max";
}

static LogicalResult checkIsSupported(const Operator &op) {
  StringRef combiner = op.reduction.getCombinerOp().getName();
  if (!op.getMainRead() ||
      !(combiner == "add" || combiner == "mul" || isMinOrMax(op)))
    return op.reject() << "it is no sum, product, minimum or maximum of an "
                          "input";
  if (op.hasWindow())
    return op.reject() << "it slides a window; use 'cuda-pool'";
  if (size_t count = op.reduction.getReduced().size(); count != 1)
    return op.reject() << "it reduces " << count
                       << " axes, and ACL takes one; use 'adreno'";
  if (Type type = op.getMainRead().getType();
      !(type.isF32() || type.isF16() || type.isInteger(32) ||
        type.isInteger(8)))
    return op.reject() << "it reads " << type
                       << ", and ACL takes f32, f16, i32 and quantized i8";
  return success();
}

static int64_t getVectorWidth(int64_t width) {
  if (width == 3)
    return 3;
  int64_t lanes = kMaxLanes;
  while (lanes > std::max<int64_t>(width, 1))
    lanes /= 2;
  return lanes;
}

/// A work item walks a whole row.
static void reduceAlongX(Schedule &s, const Operator &op, int64_t width,
                         int64_t workgroup) {
  StageOp output = op.getOutput();
  Value rows = s.fuse(output, llvm::to_vector(output.getSpatial()));
  op.computeAt(s, bindToThreads(s, output, rows, workgroup), Scope::Private);
  if (op.getMainRead().getType().isInteger(8) && !isMinOrMax(op))
    return;
  SplitAxes row = s.split(op.reduction, op.reduction.getReduced().front(),
                          getVectorWidth(width), Tail::Peel);
  s.vectorize(op.reduction, row.inner);
}

/// A work item reduces one vector of x along `axes[reduced]`.
static void reduceAcrossRows(Schedule &s, const Operator &op,
                             ArrayRef<Value> axes, size_t reduced,
                             int64_t width, int64_t workgroup) {
  StageOp output = op.getOutput();
  auto fuseFrom = [&](size_t first) {
    return s.fuse(
        output, llvm::filter_to_vector<6>(
                    llvm::reverse(axes.drop_front(first)),
                    [&](Value axis) { return axis && axis != axes[reduced]; }));
  };
  // The grid is (x, batch), (x, y, batch) or (x, y, batch and z).
  Value gridY = reduced == Y ? fuseFrom(Y) : axes[Y];
  Value gridZ = reduced == Y ? Value() : fuseFrom(Z);

  // A workgroup lies along x, and goes on along y where rows are short.
  int64_t lanes = getVectorWidth(width);
  int64_t items = std::max<int64_t>(llvm::divideCeilSigned(width, lanes), 1);
  int64_t alongX = std::min(workgroup, items);
  SplitAxes vectors, x, y;
  if (axes[X]) {
    vectors = s.split(output, axes[X], lanes, Tail::Lead);
    x = s.split(output, vectors.outer, alongX);
  }
  if (gridY)
    y = s.split(output, gridY, workgroup / alongX);
  Value innermost = arrange(s, output,
                            {{gridZ, Mapping::BlockZ},
                             {y.outer, Mapping::BlockY},
                             {x.outer, Mapping::BlockX},
                             {y.inner, Mapping::ThreadY},
                             {x.inner, Mapping::ThreadX},
                             {vectors.inner, Mapping::Vector}});
  op.computeAt(s, innermost, Scope::Private);
}

LogicalResult recipes::acl(Schedule &s, const Target &target,
                           int64_t workgroup) {
  return forEachOperator(s, "acl", target, [&](Operator op) -> LogicalResult {
    if (failed(checkIsSupported(op)))
      return failure();
    SmallVector<Value> axes = getInputAxes(op);
    size_t reduced =
        llvm::find(axes, op.reduction.getReduced().front()) - axes.begin();
    if (reduced > W)
      return op.reject() << "it reduces axis " << reduced
                         << " from the innermost, and ACL stops at 3";
    int64_t width = axes[X] ? getStaticExtent(axes[X]) : 1;
    if (ShapedType::isDynamic(width))
      return op.reject() << "the innermost extent is dynamic, and ACL picks "
                            "the vector width by it";
    if (reduced == X)
      reduceAlongX(s, op, width, workgroup);
    else
      reduceAcrossRows(s, op, axes, reduced, width, workgroup);
    return success();
  });
}
