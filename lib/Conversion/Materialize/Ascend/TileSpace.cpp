//===- TileSpace.cpp - Moving a tile from one layout to another -----------===//

#include "TileSpace.h"

#include "Transforms/Accesses.h"

using namespace mlir;
using namespace mlir::sched;

bool sched::isUniform(const IndexExpr &expr, const IndexAlgebra &algebra) {
  return llvm::all_of(expr.getTerms(), [&](const IndexExpr::Term &term) {
    return llvm::all_of(term.atoms, [&](IndexExpr::Atom atom) {
      const IndexAlgebra::AtomInfo &info = algebra.getAtom(atom);
      if (Value value = info.value)
        return !value.getParentRegion()->getParentOfType<KernelOp>();
      return isUniform(info.lhs, algebra) && isUniform(info.rhs, algebra);
    });
  });
}

/// A single element is a row of one.
static SmallVector<TileDim> withRow(SmallVector<TileDim> dims) {
  if (dims.empty())
    dims.push_back({nullptr, 1, 1});
  return dims;
}

TileSpace::TileSpace(TileDevice &device, SmallVector<TileDim> tileDims,
                     int64_t packed, const void *site)
    : device(device), dims(withRow(std::move(tileDims))),
      layout(getSizes(),
             llvm::map_to_vector(dims, std::mem_fn(&TileDim::bound)), packed,
             device.alignment),
      unit(device, layout.span, layout.fullSpan, layout.capacity),
      algebra(device.getEmitter().getAlgebra()),
      builder(device.getEmitter().getBuilder()), site(site) {}

SmallVector<IndexExpr> TileSpace::getSizes() const {
  return llvm::map_to_vector(dims, [](const TileDim &dim) { return dim.size; });
}

IndexExpr TileSpace::getOffset() const {
  IndexExpr offset;
  for (auto [dim, stride] : llvm::zip(dims, layout.strides))
    if (dim.axis)
      offset += algebra.get(dim.axis) * stride;
  return offset;
}

std::pair<Linear, IndexExpr> TileSpace::separate(const IndexExpr &expr) const {
  Linear linear{expr.getConstantTerm(), SmallVector<IndexExpr>(dims.size())};
  IndexExpr rest;
  for (const IndexExpr::Term &term : expr.getTerms()) {
    IndexExpr *part = isUniform(term, algebra) ? &linear.base : &rest;
    IndexExpr value = term;
    for (auto [dim, step] : llvm::zip(dims, linear.steps)) {
      if (!dim.axis || dim.bound == 1)
        continue;
      if (auto factor = algebra.get(dim.axis).divides(term);
          factor && isUniform(*factor, algebra)) {
        part = &step;
        value = *factor;
      }
    }
    *part += value;
  }
  return {linear, rest};
}

std::optional<Linear> TileSpace::getLinear(const IndexExpr &expr) const {
  auto [linear, rest] = separate(expr);
  return rest == 0 ? std::optional(linear) : std::nullopt;
}

SmallVector<Value> TileSpace::emitBounded(ArrayRef<IndexExpr> exprs,
                                          Interval known) const {
  return llvm::map_to_vector(exprs, [&](const IndexExpr &expr) {
    return device.emitBounded(expr, known);
  });
}

SmallVector<Value> TileSpace::emitSizes() const {
  return llvm::map_to_vector(dims, [&](const TileDim &dim) {
    return device.emitBounded(dim.size, {1, dim.bound});
  });
}

Value TileSpace::tryBroadcast(Value tensor, ArrayRef<IndexExpr> steps) {
  auto divide = [](const IndexExpr &outer,
                   const IndexExpr &inner) -> std::optional<IndexExpr> {
    std::optional<int64_t> lhs = outer.asConstant(), rhs = inner.asConstant();
    if (!lhs || !rhs || *lhs % *rhs != 0)
      return std::nullopt;
    return *lhs / *rhs;
  };
  auto shape = getDenseShape<IndexExpr>(getSizes(), layout.strides, divide);
  auto source =
      shape ? getBroadcastShape<IndexExpr>(*shape, steps) : std::nullopt;
  if (!source)
    return nullptr;
  Type element = nddma::getElementType(tensor);
  Interval count = algebra.getRange(llvm::product_of(*source, IndexExpr(1)));
  device.reserve(tensor,
                 std::min(count.max, layout.capacity) * getByteWidth(element));
  Value result = unit.allocate(element);
  nddma::BroadcastOp::create(builder, tensor,
                             emitBounded(*source, {1, layout.capacity}), result,
                             emitBounded(*shape, {1, layout.capacity}));
  return result;
}

Value TileSpace::pick(Value tensor, const Linear &at) {
  Type element = nddma::getElementType(tensor);
  if (element.isF64())
    return unit.reinterpret(
        pick(unit.reinterpret(tensor, builder.getI64Type()), at), element);
  int64_t bytes = getByteWidth(element);
  Interval inBuffer{0, nddma::kUnifiedBufferBytes / bytes - 1};
  bool liesAlike = llvm::all_of(llvm::seq(dims.size()), [&](size_t dim) {
    return dims[dim].size == 1 || at.steps[dim] == layout.strides[dim];
  });
  if (liesAlike && at.base == 0) {
    device.reserve(tensor, layout.fullSpan * bytes);
    return tensor;
  }
  if (at.base == 0)
    if (Value result = tryBroadcast(tensor, at.steps))
      return result;

  Value result = unit.allocate(element);
  nddma::TransposeOp::create(builder, tensor,
                             device.emitBounded(at.base, inBuffer), result,
                             emitSizes(), emitBounded(at.steps, inBuffer),
                             emitBounded(layout.strides, {1, layout.capacity}),
                             device.takeTable(site, layout.fullSpan));
  return result;
}

Value TileSpace::ramp(ArrayRef<IndexExpr> steps) {
  return nddma::RampOp::create(
      builder, device.takeTable(site, layout.fullSpan), emitSizes(),
      emitBounded(layout.strides, {1, layout.capacity}),
      emitBounded(steps, {INT32_MIN, INT32_MAX}));
}

Value TileSpace::findPositions() {
  if (layout.span == llvm::product_of(getSizes(), IndexExpr(1)))
    return nullptr;
  // Only a true position finds its own offset in a ramp of the strides.
  TileSpace flat = rearranged({{nullptr, layout.span, layout.fullSpan}}, 1);
  Value offsets = flat.ramp(IndexExpr(1));
  return unit.compare(nddma::Relation::Eq, offsets, ramp(layout.strides));
}
