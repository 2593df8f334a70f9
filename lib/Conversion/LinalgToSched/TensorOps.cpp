//===- TensorOps.cpp - Reshapes, slices and pads as indexing --------------===//

#include "Importer.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using Position = ArrayRef<IndexExpr>;

/// The entries of `values` for a group of consecutive dimensions.
static Position slice(Position values, ReassociationIndicesRef group) {
  return values.slice(group.front(), group.size());
}

static std::string describe(int64_t dim, const Twine &tensor) {
  return ("dimension " + Twine(dim) + " of " + tensor).str();
}

void Importer::importOp(tensor::ExpandShapeOp op) {
  Indices shape = getSizes(op.getMixedOutputShape());
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  for (auto [dim, size, group] : llvm::enumerate(getShape(op.getSrc()), groups))
    checks.requireEqual(op, size, IndexSpace::getProduct(slice(shape, group)),
                        describe(dim, "its source"));
  define(op, shape, [&](Position position) {
    Indices source;
    for (ReassociationIndicesRef group : groups)
      source.push_back(
          IndexSpace::linearize(slice(position, group), slice(shape, group)));
    return getElement(op.getSrc(), source);
  });
}

void Importer::importOp(tensor::CollapseShapeOp op) {
  Indices sourceShape = getShape(op.getSrc()), shape;
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  for (ReassociationIndicesRef group : groups)
    shape.push_back(IndexSpace::getProduct(slice(sourceShape, group)));
  if (groups.empty())
    for (auto [dim, size] : llvm::enumerate(sourceShape))
      checks.requireEqual(op, size, 1, describe(dim, "its source"));
  define(op, shape, [&](Position position) {
    Indices source;
    for (auto [index, group] : llvm::zip_equal(position, groups))
      source.append(exprs.delinearize(index, slice(sourceShape, group)));
    source.resize(sourceShape.size());
    return getElement(op.getSrc(), source);
  });
}

std::optional<Indices> Importer::getTargetShape(tensor::ReshapeOp op) {
  Indices shape;
  DenseIntElementsAttr constant;
  matchPattern(op.getShape(), m_Constant(&constant));
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(op.getType()).getShape())) {
    if (constant || ShapedType::isStatic(size)) {
      shape.push_back(constant ? constant.getValues<APInt>()[dim].getSExtValue()
                               : size);
      continue;
    }
    Expr element = getElement(op.getShape(), IndexExpr(dim));
    if (!element->isHost)
      return std::nullopt;
    shape.push_back(getSize(emitter.emit(element)));
  }
  return shape;
}

void Importer::importOp(tensor::ReshapeOp op) {
  Indices shape = *getTargetShape(op), sourceShape = getShape(op.getSource());
  checks.requireEqual(op, IndexSpace::getProduct(sourceShape),
                      IndexSpace::getProduct(shape),
                      "the number of elements of its source");
  define(op, shape, [&](Position position) {
    // Leading dimensions that stay need no division, even of unrelated sizes.
    size_t kept = llvm::mismatch(shape, sourceShape).first - shape.begin();
    Indices source(position.take_front(kept));
    source.append(exprs.delinearize(
        IndexSpace::linearize(position.drop_front(kept),
                              ArrayRef(shape).drop_front(kept)),
        ArrayRef(sourceShape).drop_front(kept)));
    return getElement(op.getSource(), source);
  });
}

void Importer::importOp(tensor::PadOp op) {
  Indices sourceShape = getShape(op.getSource()), shape;
  Indices low = getSizes(op.getMixedLowPad());
  for (auto [size, before, after] :
       llvm::zip_equal(sourceShape, low, getSizes(op.getMixedHighPad())))
    shape.push_back(before + size + after);
  define(op, shape, [&](Position position) {
    Indices source;
    Exprs arguments;
    for (auto [index, before] : llvm::zip_equal(position, low)) {
      source.push_back(index - before);
      arguments.push_back(exprs.index(index));
    }
    return exprs.guard(source, sourceShape, getElement(op.getSource(), source),
                       evaluate(*op.getBody(), arguments)[0]);
  });
}

void Importer::importOp(tensor::ConcatOp op) {
  size_t along = op.getDim();
  Indices shape = getShape(op.getInputs()[0]);
  for (auto [number, input] :
       llvm::drop_begin(llvm::enumerate(op.getInputs()))) {
    for (auto [dim, size] : llvm::enumerate(getShape(input))) {
      if (dim == along)
        shape[dim] += size;
      else
        checks.requireEqual(op, size, shape[dim],
                            describe(dim, "operand " + Twine(number)));
    }
  }
  define(op, shape, [&](Position position) {
    Expr element = exprs.zero(op.getResultType().getElementType());
    Indices source(position);
    for (Value input : op.getInputs()) {
      IndexExpr size = getShape(input)[along];
      element =
          exprs.guard(source[along], size, getElement(input, source), element);
      source[along] = source[along] - size;
    }
    return element;
  });
}

/// Checks the dimensions of a slice whose offsets the host knows.
void Importer::checkSlice(OffsetSizeAndStrideOpInterface op, Value whole) {
  Indices sizes = getSizes(op.getMixedSizes());
  for (auto [dim, offset, stride, size] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedStrides(), getShape(whole))) {
    IndexExpr first = getIndex(offset);
    if (!exprs.index(first)->isHost)
      continue;
    for (const IndexExpr &index :
         {first, first + (sizes[dim] - 1) * getSize(stride)})
      checks.requireInBounds(op, index, size, sizes,
                             describe(dim, "the whole tensor"));
  }
}

void Importer::importOp(tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  Indices shape;
  for (auto [dim, size] : llvm::enumerate(getSizes(op.getMixedSizes())))
    if (!dropped.test(dim))
      shape.push_back(size);
  checkSlice(op, op.getSource());
  define(op, shape, [&](Position position) {
    Indices source, unchecked, bounds;
    for (auto [dim, offset, stride, size] :
         llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides(),
                         getShape(op.getSource()))) {
      IndexExpr first = getIndex(offset);
      IndexExpr index = dropped.test(dim) ? 0 : position.consume_front();
      source.push_back(first + index * getSize(stride));
      if (!exprs.index(first)->isHost) {
        unchecked.push_back(source.back());
        bounds.push_back(size);
      }
    }
    Expr element = getElement(op.getSource(), source);
    return exprs.guard(unchecked, bounds, element, exprs.zero(element->type));
  });
}

void Importer::importOp(tensor::InsertSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  Indices sizes = getSizes(op.getMixedSizes());
  Indices strides = getSizes(op.getMixedStrides());
  Indices sourceShape = getShape(op.getSource());
  for (size_t dim = 0, sourceDim = 0; dim < sizes.size(); ++dim) {
    if (!dropped.test(dim)) {
      checks.requireEqual(op, sourceShape[sourceDim], sizes[dim],
                          describe(sourceDim, "its source"));
      ++sourceDim;
    }
    if (!strides[dim].asConstant() || strides[dim] == 0)
      checks.requireAtLeast(op, strides[dim], 1, "its stride");
  }
  checkSlice(op, op.getDest());

  define(op, getShape(op.getDest()), [&](Position position) {
    Indices source, tested, bounds;
    for (auto [dim, index, offset, stride] :
         llvm::enumerate(position, op.getMixedOffsets(), strides)) {
      int64_t sign = stride.asConstant().value_or(0) < 0 ? -1 : 1;
      IndexExpr distance = (index - getIndex(offset)) * sign;
      IndexExpr steps = exprs.divide(distance, stride * sign);
      tested.append({steps, distance - steps * stride * sign});
      bounds.append({exprs.rebuild(sizes[dim]), 1});
      if (!dropped.test(dim))
        source.push_back(steps);
    }
    return exprs.guard(tested, bounds, getElement(op.getSource(), source),
                       getElement(op.getDest(), position));
  });
}

void Importer::importOp(tensor::FromElementsOp op) {
  Indices shape(op.getType().getShape().begin(), op.getType().getShape().end());
  define(op, shape, [&](Position position) {
    IndexExpr offset = IndexSpace::linearize(position, shape);
    Expr element = exprs.zero(op.getType().getElementType());
    for (auto [number, value] : llvm::enumerate(op.getElements()))
      element =
          exprs.guard(offset - number, IndexExpr(1), getScalar(value), element);
    return element;
  });
}

void Importer::importOp(scf::IfOp op) {
  ConditionalBroadcast broadcast = *matchConditionalBroadcast(op);
  Indices shape = getShape(broadcast.source);
  IndexExpr size = shape[broadcast.dim], target = getSize(broadcast.size);
  if (size == 1) {
    shape[broadcast.dim] = target;
  } else if (size != target && !size.asConstant()) {
    Expr isOne = exprs.compare(arith::CmpIPredicate::eq, exprs.index(size),
                               exprs.index(1));
    shape[broadcast.dim] = getSize(emitter.emit(
        exprs.select(isOne, exprs.index(target), exprs.index(size))));
    if (exprs.isNonNegative(target))
      exprs.assumeNonNegative(shape[broadcast.dim]);
  }
  define(op.getResult(0), shape, [&](Position position) {
    Indices source(position);
    if (shape[broadcast.dim] != size)
      source[broadcast.dim] *= exprs.min(size - 1, 1);
    return getElement(broadcast.source, source);
  });
}

void Importer::importOp(Operation *op) {
  Value result = op->getResult(0);
  auto getDeclaredShape = [&](ValueRange dynamicSizes) {
    return getSizes(
        getMixedValues(cast<ShapedType>(result.getType()).getShape(),
                       dynamicSizes, op->getContext()));
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<linalg::LinalgOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp,
            tensor::ReshapeOp, tensor::PadOp, tensor::ConcatOp,
            tensor::ExtractSliceOp, tensor::InsertSliceOp,
            tensor::FromElementsOp, scf::IfOp>(
          [&](auto typed) { importOp(typed); })
      .Case([&](tensor::EmptyOp empty) {
        define(
            result, getDeclaredShape(empty.getDynamicSizes()),
            [&](Position) { return exprs.zero(getElementTypeOrSelf(result)); });
      })
      .Case([&](tensor::SplatOp splat) {
        define(result, getDeclaredShape(splat.getDynamicSizes()),
               [&](Position) { return getScalar(splat.getInput()); });
      })
      .Case([&](tensor::GenerateOp generate) {
        define(result, getDeclaredShape(generate.getDynamicExtents()),
               [&](Position position) {
                 Exprs arguments;
                 for (const IndexExpr &index : position)
                   arguments.push_back(exprs.index(index));
                 return evaluate(generate.getBody().front(), arguments)[0];
               });
      })
      .Case([&](tensor::CastOp cast) {
        define(result, getShape(cast.getSource()), [&](Position position) {
          return getElement(cast.getSource(), position);
        });
      })
      .Case([&](tensor::InsertOp insert) {
        define(result, getShape(insert.getDest()), [&](Position position) {
          Indices distances;
          for (auto [index, target] : llvm::zip(position, insert.getIndices()))
            distances.push_back(index - getIndex(target));
          return exprs.guard(distances, Indices(distances.size(), 1),
                             getScalar(insert.getScalar()),
                             getElement(insert.getDest(), position));
        });
      })
      .Default([&](Operation *) {
        // An `arith` or `math` op on tensors. Only a condition may be a scalar.
        Indices shape = getShape(op->getOperands().back());
        for (auto [number, operand] : llvm::enumerate(op->getOperands()))
          if (isa<TensorType>(operand.getType()))
            for (auto [dim, size] : llvm::enumerate(getShape(operand)))
              checks.requireEqual(op, size, shape[dim],
                                  describe(dim, "operand " + Twine(number)));
        for (OpResult each : op->getResults()) {
          define(each, shape, [&](Position position) {
            Exprs operands;
            for (Value operand : op->getOperands())
              operands.push_back(isa<TensorType>(operand.getType())
                                     ? getElement(operand, position)
                                     : getScalar(operand));
            return exprs.apply(op, operands, each.getResultNumber());
          });
        }
      });
}
