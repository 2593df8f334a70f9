//===- Scalarize.cpp - Replace vectors by their lanes ---------------------===//
//
// GPUs compute on scalars anyway. Only the accesses stay wide.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

static int64_t countLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

static bool mayContract(Operation *op) {
  return bitEnumContainsAll(
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue(),
      arith::FastMathFlags::contract);
}

namespace {
class Scalarizer final : public Rebuilder {
public:
  Scalarizer(gpu::GPUFuncOp kernel, const Target &target)
      : Rebuilder(kernel, target), packer(b),
        memory(kernel, target, b, packer) {}

private:
  LogicalResult rebuild(Operation *op) override;
  Parts pack(Type type, Parts parts) override;
  Parts unpack(Type type, Parts packed) override;

  Type getScalarType(Type type) {
    Type element = getElementTypeOrSelf(type);
    return element.isIndex() ? b.getI64Type() : element;
  }
  /// Returns nothing for an op that it does not know.
  std::optional<Parts> rebuildValue(Operation *op);
  Parts rebuildConstant(arith::ConstantOp op);
  Parts rebuildShuffle(vector::ShuffleOp op);
  Parts rebuildElementwise(Operation *op);
  Parts fuse(Operation *sum);
  template <typename ExtOp>
  Parts resize(Operation *op);
  void rebuildMaskedStore(vector::MaskedStoreOp op);

  Packer packer;
  Memory memory;
};
} // namespace

static bool hasNarrowLanes(Type type) {
  Type element = getElementTypeOrSelf(type);
  return countLanes(type) > 1 && element.isIntOrFloat() &&
         llvm::is_contained({8U, 16U}, element.getIntOrFloatBitWidth());
}

// A guarded load is unpacked after its branch, which need not wait for it.
Parts Scalarizer::pack(Type type, Parts parts) {
  return hasNarrowLanes(type) ? packer.regroup(parts, b.getI32Type()) : parts;
}

Parts Scalarizer::unpack(Type type, Parts packed) {
  if (!hasNarrowLanes(type))
    return packed;
  Parts lanes = packer.regroup(packed, getElementTypeOrSelf(type));
  lanes.truncate(countLanes(type));
  return lanes;
}

Parts Scalarizer::rebuildConstant(arith::ConstantOp op) {
  SmallVector<Attribute> values = {op.getValue()};
  if (auto dense = dyn_cast<DenseElementsAttr>(op.getValue()))
    values = llvm::to_vector(dense.getValues<Attribute>());
  return llvm::map_to_vector(values, [&](Attribute value) -> Value {
    if (getElementTypeOrSelf(op.getType()).isIndex())
      value = b.getI64IntegerAttr(cast<IntegerAttr>(value).getInt());
    return arith::ConstantOp::create(b, cast<TypedAttr>(value));
  });
}

Parts Scalarizer::rebuildShuffle(vector::ShuffleOp op) {
  Parts sources = get(op.getV1());
  sources.append(get(op.getV2()));
  return llvm::map_to_vector(op.getMask(), [&](int64_t lane) {
    return sources[std::max<int64_t>(lane, 0)];
  });
}

/// Makes a sum and its product one op, if both allow that.
Parts Scalarizer::fuse(Operation *sum) {
  if (!target.hasFMA || !mayContract(sum))
    return {};
  for (unsigned side : {0, 1}) {
    auto product = sum->getOperand(side).getDefiningOp<arith::MulFOp>();
    if (!product || !product->hasOneUse() || !mayContract(product))
      continue;
    bool subtracts = isa<arith::SubFOp>(sum);
    Parts fused;
    for (auto [lhs, rhs, other] :
         llvm::zip_equal(get(product.getLhs()), get(product.getRhs()),
                         get(sum->getOperand(1 - side)))) {
      Expr factor(b, lhs), addend(b, other);
      fused.push_back(expand::fma(subtracts && side == 1 ? -factor : factor,
                                  Expr(b, rhs),
                                  subtracts && side == 0 ? -addend : addend));
    }
    return fused;
  }
  return {};
}

Parts Scalarizer::rebuildElementwise(Operation *op) {
  if (isa<arith::AddFOp, arith::SubFOp>(op))
    if (Parts fused = fuse(op); !fused.empty())
      return fused;
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value value) { return get(value); });
  auto types = llvm::map_to_vector(
      op->getResultTypes(), [&](Type type) { return getScalarType(type); });
  SmallVector<Parts> results(types.size());
  for (size_t lane : llvm::seq(countLanes(op->getResult(0).getType()))) {
    Parts scalars = llvm::map_to_vector(operands, [&](const Parts &lanes) {
      return lanes[lanes.size() == 1 ? 0 : lane];
    });
    for (auto [result, scalar] :
         llvm::zip_equal(results, recreate(op, scalars, types)))
      result.push_back(scalar);
  }
  for (auto [result, lanes] : llvm::zip_equal(op->getResults(), results))
    set(result, lanes);
  return results.front();
}

template <typename ExtOp>
Parts Scalarizer::resize(Operation *op) {
  Type type = getScalarType(op->getResult(0).getType());
  return llvm::map_to_vector(get(op->getOperand(0)), [&](Value lane) -> Value {
    Expr x(b, lane);
    return x.getType().getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth()
               ? x.cast<ExtOp>(type)
               : x.cast<arith::TruncIOp>(type);
  });
}

std::optional<Parts> Scalarizer::rebuildValue(Operation *op) {
  using Result = std::optional<Parts>;
  Type type = op->getResult(0).getType();
  auto getIndex = [&](auto access) { return getOne(access.getIndices()[0]); };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](arith::ConstantOp op) { return rebuildConstant(op); })
      .Case([&](arith::IndexCastOp) { return resize<arith::ExtSIOp>(op); })
      .Case([&](arith::IndexCastUIOp) { return resize<arith::ExtUIOp>(op); })
      .Case([&](vector::ShuffleOp op) { return rebuildShuffle(op); })
      .Case([&](vector::BroadcastOp op) {
        Parts lanes = get(op.getSource());
        lanes.resize(countLanes(type), lanes.front());
        return lanes;
      })
      .Case([&](vector::FromElementsOp op) {
        return llvm::map_to_vector(op.getElements(), [&](Value element) {
          return get(element).front();
        });
      })
      .Case([&](vector::ExtractOp op) -> Result {
        if (op.hasDynamicPosition() || op.getStaticPosition().size() != 1)
          return std::nullopt;
        return Parts{get(op.getSource())[op.getStaticPosition().front()]};
      })
      .Case([&](vector::BitCastOp op) {
        return packer.regroup(get(op.getSource()), getScalarType(type));
      })
      .Case([&](memref::LoadOp op) {
        return memory.load(op.getMemref(), getIndex(op), 1, 1);
      })
      .Case([&](vector::LoadOp op) {
        return memory.load(op.getBase(), getIndex(op), countLanes(type),
                           op.getAlignment().value_or(1));
      })
      .Case([&](memref::AtomicRMWOp op) -> Result {
        if (!type.isInteger(32))
          return std::nullopt;
        return Parts{memory.update(op.getKind(), op.getMemref(), getIndex(op),
                                   getOne(op.getValue()))};
      })
      .Case<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::LaneIdOp, gpu::SubgroupIdOp,
            gpu::SubgroupSizeOp, gpu::NumSubgroupsOp>([&](Operation *) {
        Expr id(b, b.clone(*op)->getResult(0));
        return Parts{id.cast<arith::IndexCastOp>(b.getI32Type())
                         .cast<arith::ExtSIOp>(b.getI64Type())};
      })
      .Case([&](gpu::ShuffleOp op) -> Result {
        if (op.getMode() != gpu::ShuffleMode::XOR || !op.getValid().use_empty())
          return std::nullopt;
        return rebuildElementwise(op);
      })
      .Case([&](LLVM::CallIntrinsicOp call) {
        return call.getIntrin() == "llvm.arithmetic.fence"
                   ? get(op->getOperand(0))
                   : rebuildElementwise(op);
      })
      .Default([&](Operation *) -> Result {
        if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
          return std::nullopt;
        return rebuildElementwise(op);
      });
}

void Scalarizer::rebuildMaskedStore(vector::MaskedStoreOp op) {
  Expr index = getOne(op.getIndices()[0]);
  Parts mask = get(op.getMask()), values = get(op.getValueToStore());
  for (size_t lane : llvm::seq(mask.size())) {
    auto branch = scf::IfOp::create(b, mask[lane], /*withElseRegion=*/false);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(branch.thenBlock());
    memory.store(op.getBase(), index + lane, values[lane], 1);
  }
}

LogicalResult Scalarizer::rebuild(Operation *op) {
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (auto shaped = dyn_cast<ShapedType>(value.getType());
        shaped && shaped.getRank() != 1)
      return refuse(op);

  if (auto store = dyn_cast<memref::StoreOp>(op)) {
    memory.store(store.getMemref(), getOne(store.getIndices()[0]),
                 get(store.getValue()), 1);
  } else if (auto store = dyn_cast<vector::StoreOp>(op)) {
    memory.store(store.getBase(), getOne(store.getIndices()[0]),
                 get(store.getValueToStore()),
                 store.getAlignment().value_or(1));
  } else if (auto store = dyn_cast<vector::MaskedStoreOp>(op)) {
    rebuildMaskedStore(store);
  } else if (isa<gpu::BarrierOp, LLVM::FenceOp>(op)) {
    b.clone(*op);
  } else if (isa<memref::AllocaOp>(op) && op->getNumOperands() == 0) {
    // Its view replaces it.
  } else if (!isOpTriviallyDead(op)) {
    std::optional<Parts> parts =
        op->getNumResults() > 0 ? rebuildValue(op) : std::nullopt;
    if (!parts)
      return refuse(op);
    set(op->getResult(0), *parts);
  }
  return success();
}

LogicalResult sched::scalarize(gpu::GPUFuncOp kernel, const Target &target) {
  return Scalarizer(kernel, target).run();
}
