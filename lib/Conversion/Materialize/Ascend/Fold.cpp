//===- Fold.cpp - Reducing a tile along some of its dimensions ------------===//

#include "../Lanes.h"
#include "TileBody.h"

#include "Transforms/Accesses.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// A tile as a dense matrix, whose rows or whose columns are reduced.
struct Matrix {
  nddma::Direction direction;
  /// The elements that go into one result, and the results with their gaps.
  TileDim reduced, kept;
  /// Where each result lies.
  IndexExpr offset;
};
} // namespace

/// The matrix that `space` is, if its reduced dimensions have no gaps and come
/// either first or last.
static std::optional<Matrix> findMatrix(const TileSpace &space) {
  IndexAlgebra &algebra = space.device.getEmitter().getAlgebra();
  ArrayRef<TileDim> dims = space.dims;
  auto isReduced = std::mem_fn(&TileDim::isReduced);
  size_t count = llvm::count_if(dims, isReduced);
  bool isLast = llvm::all_of(dims.take_back(count), isReduced);
  if (!isLast && !llvm::all_of(dims.take_front(count), isReduced))
    return std::nullopt;

  // Gaps are harmless only inside a row that is kept.
  size_t dense = isLast ? dims.size() : count;
  ArrayRef<IndexExpr> strides = space.layout.strides;
  Matrix matrix{isLast ? nddma::Direction::Rows : nddma::Direction::Columns,
                {nullptr, 1, 1},
                {nullptr, strides[dense - 1], 1},
                0};
  for (size_t dim : llvm::reverse(llvm::seq(dims.size()))) {
    if (dim + 1 < dense &&
        strides[dim] != strides[dim + 1] * dims[dim + 1].size)
      return std::nullopt;
    if (!dims[dim].isReduced)
      matrix.offset += algebra.get(dims[dim].axis) *
                       (isLast ? matrix.kept.size : strides[dim]);
    if (dim >= dense)
      continue;
    TileDim &side = dims[dim].isReduced ? matrix.reduced : matrix.kept;
    side.size *= dims[dim].size;
    side.bound *= dims[dim].bound;
  }
  if (!isLast)
    matrix.kept.bound = space.layout.capacity / matrix.reduced.bound;
  return matrix;
}

static Value reduce(TileSpace &space, nddma::Function function, Value tensor,
                    const Matrix &matrix) {
  TileDevice &device = space.device;
  Value source = space.unit.copy(tensor);
  Value result =
      device.allocateTile(nddma::getElementType(source), matrix.kept.bound);
  Value rows = device.emitBounded(matrix.kept.size, {1, matrix.kept.bound});
  Value columns =
      device.emitBounded(matrix.reduced.size, {1, matrix.reduced.bound});
  if (matrix.direction == nddma::Direction::Columns)
    std::swap(rows, columns);
  nddma::ReduceOp::create(device.getEmitter().getBuilder(), function,
                          matrix.direction, source, rows, columns, result);
  return result;
}

/// Merges the last half of the rows of `state` into the first, until one row is
/// left.
static void halve(TileSpace &space, ArrayRef<Value> state, Region &merge,
                  const Matrix &matrix, Type positionType) {
  TileDevice &device = space.device;
  IndexEmitter &emitter = device.getEmitter();
  IndexAlgebra &algebra = emitter.getAlgebra();
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  const auto &[direction, rows, row, offset] = matrix;
  if (rows.bound == 1)
    return;
  Value zero = emitter.emit(0), one = emitter.emit(1);
  Value steps = emitter.emit(llvm::Log2_64_Ceil(rows.bound));
  auto loop =
      scf::ForOp::create(builder, zero, steps, one, emitter.emit(rows.size));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  IndexExpr left = algebra.makeAtom(loop.getRegionIterArg(0), {1, rows.bound});
  IndexExpr half = algebra.floorDiv(left, 2);
  createIfThen(builder, emitter.emitIsNonNegative(left - 2), [&] {
    TileSpace first = space.rearranged(
        {{nullptr, half * row.size, rows.bound / 2 * row.bound}}, 1);
    IndexExpr second =
        device.narrow(left - half, {1, rows.bound - rows.bound / 2}) * row.size;
    SmallVector<Value> arguments(state);
    for (Value tensor : state) {
      int64_t bytes = getByteWidth(nddma::getElementType(tensor));
      arguments.push_back(
          algebra.isMultipleOf(second * bytes, nddma::kBlockBytes)
              ? nddma::ViewOp::create(builder, tensor.getType(), tensor,
                                      device.emitBounded(second))
              : first.pick(tensor, {second, {1}}));
    }
    first.unit.assign(
        state,
        TileBody(first, positionType).emit(merge, arguments, positionType));
  });
  scf::YieldOp::create(builder, emitter.emit(left - half));
}

/// `space` without gaps, with its reduced dimensions first or last.
static TileSpace group(const TileSpace &space, bool reducedLast) {
  SmallVector<TileDim> order;
  for (bool isReduced : {!reducedLast, reducedLast})
    llvm::copy_if(
        space.dims, std::back_inserter(order),
        [&](const TileDim &dim) { return dim.isReduced == isReduced; });
  return space.rearranged(order, std::ssize(order));
}

SmallVector<Value> TileSpace::fold(SmallVector<Value> state, Region &merge,
                                   TileSpace &result, Type positionType) {
  std::optional<nddma::Function> function = getTileReduction(merge);
  std::optional<Matrix> matrix = findMatrix(*this);
  for (Value &value : state)
    value = unit.spread(value);
  // Halves are rows, unless there is only one result.
  if (!matrix || (!function && matrix->direction == nddma::Direction::Rows &&
                  matrix->kept.bound > 1)) {
    TileSpace grouped = group(*this, function && dims.back().isReduced);
    for (Value &value : state)
      value = grouped.take(value, *this);
    return grouped.fold(state, merge, result, positionType);
  }

  for (Value &value : state)
    value =
        function ? reduce(*this, *function, value, *matrix) : unit.copy(value);
  if (!function)
    halve(*this, state, merge, *matrix, positionType);
  for (Value &value : state)
    value = result.pick(value, *result.getLinear(matrix->offset));
  return state;
}

Value TileSpace::holdsAnywhere(Value condition) {
  if (Value isPosition = findPositions())
    condition = unit.select(isPosition, condition,
                            unit.constant(builder.getI8Type(), 0));
  Matrix all{nddma::Direction::Rows,
             {nullptr, layout.span, layout.fullSpan},
             {nullptr, 1, 1},
             0};
  Value any = nddma::FirstOp::create(
      builder, reduce(*this, nddma::Function::Max, condition, all));
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, any,
                               unit.constant(any.getType(), 0));
}
