//===- Mailbox.cpp - Words that a cluster's blocks send each other --------===//

#include "Mailbox.h"

#include "Lanes.h"
#include "Transforms/Accesses.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kWordBytes = 4;

Value sched::emitPTX(ImplicitLocOpBuilder &builder, const Twine &text,
                     ValueRange operands, Type result) {
  SmallVector<StringRef> constraints;
  if (result)
    constraints.push_back("=r");
  for (Value operand : operands)
    constraints.push_back(operand.getType().isInteger(32) ? "r" : "l");
  constraints.push_back("~{memory}");
  return LLVM::InlineAsmOp::create(
             builder, result, operands, text.str(),
             llvm::join(constraints, ","),
             /*has_side_effects=*/true, /*is_align_stack=*/false,
             LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr())
      .getRes();
}

Value sched::emitGlobalPointer(IndexEmitter &emitter, Value memref,
                               const IndexExpr &offset) {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  Value address = arith::AddIOp::create(
      builder, base,
      emitter.emit(offset * getByteWidth(getElementTypeOrSelf(memref))));
  auto type = builder.getType<LLVM::LLVMPointerType>(
      static_cast<unsigned>(NVVM::NVVMMemorySpace::Global));
  return LLVM::IntToPtrOp::create(builder, type,
                                  ValueRange{arith::IndexCastOp::create(
                                      builder, builder.getI64Type(), address)});
}

//===----------------------------------------------------------------------===//
// Mailbox
//===----------------------------------------------------------------------===//

Mailbox::Mailbox(IndexEmitter &emitter, Device &device, Value isFirst)
    : emitter(emitter), builder(emitter.getBuilder()), isFirst(isFirst) {
  Type i32 = builder.getI32Type();
  barrier = getAddress(
      device.allocate(Scope::Workgroup, {}, builder.getI64Type()).memref);
  parity = device.allocate(Scope::Private, {}, i32).memref;
  Value zero = emitter.emit(0, i32);
  memref::StoreOp::create(builder, zero, parity, emitter.emit(0));
  createIfThen(builder, isFirst, [&] {
    emitPTX(builder, "mbarrier.init.shared.b64 [$0], 1;", barrier);
    NVVM::FenceMbarrierInitOp::create(builder);
  });
  close(/*repeats=*/false);
}

Value Mailbox::getAddress(Value memref) const {
  return arith::IndexCastOp::create(
      builder, builder.getI32Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref));
}

void Mailbox::open() const { NVVM::ClusterWaitOp::create(builder, UnitAttr()); }

void Mailbox::send(ValueRange words, Value slots, const IndexExpr &offset,
                   const IndexExpr &peer) const {
  Type i32 = builder.getI32Type();
  Value base = getAddress(slots);
  Value slot = arith::AddIOp::create(builder, base,
                                     emitter.emit(offset * kWordBytes, i32));
  SmallVector<Value> operands{slot, barrier, emitter.emit(peer, i32)};
  llvm::append_range(operands, words);
  StringRef store = words.size() == 1   ? "b32 [slot], $3"
                    : words.size() == 2 ? "v2.b32 [slot], {$3, $4}"
                                        : "v4.b32 [slot], {$3, $4, $5, $6}";
  emitPTX(builder,
          "{ .reg .b32 slot, signal;\n"
          "mapa.shared::cluster.u32 slot, $0, $2;\n"
          "mapa.shared::cluster.u32 signal, $1, $2;\n"
          "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes." +
              store + ", [signal]; }",
          operands);
}

void Mailbox::receive(int64_t words) const {
  Type i32 = builder.getI32Type();
  createIfThen(builder, isFirst, [&] {
    emitPTX(builder, "mbarrier.arrive.expect_tx.shared.b64 _, [$0], $1;",
            {barrier, emitter.emit(words * kWordBytes, i32)});
  });
  Value zero = emitter.emit(0);
  Value phase = memref::LoadOp::create(builder, parity, zero);
  emitPTX(builder,
          "{ .reg .pred done;\n"
          "WAIT: mbarrier.try_wait.parity.acquire.cluster.shared.b64 done, "
          "[$0], $1;\n"
          "@!done bra WAIT; }",
          {barrier, phase});
  memref::StoreOp::create(
      builder, arith::XOrIOp::create(builder, phase, emitter.emit(1, i32)),
      parity, zero);
}

void Mailbox::close(bool repeats) const {
  if (repeats)
    NVVM::ClusterArriveOp::create(builder, UnitAttr());
  else
    NVVM::ClusterArriveRelaxedOp::create(builder, UnitAttr());
}

//===----------------------------------------------------------------------===//
// Postbox
//===----------------------------------------------------------------------===//

/// A letter is an i64, with this bit above its word.
static constexpr int64_t kMark = int64_t{1} << 32;
static constexpr unsigned kLetterBytes = 8;

Postbox::Postbox(IndexEmitter &emitter, Device &device, int64_t words)
    : emitter(emitter), builder(emitter.getBuilder()),
      // Upstream's `gpu.memset` takes nothing wider than an i32.
      letters(device.allocateZeroed(
          MemRefType::get(2 * words, builder.getI32Type()))) {}

Value Postbox::getPointer(const IndexExpr &offset) const {
  return emitGlobalPointer(emitter, letters, offset * 2);
}

void Postbox::store(const IndexExpr &offset, Value letter) const {
  auto op =
      LLVM::StoreOp::create(builder, letter, getPointer(offset), kLetterBytes);
  op.setOrdering(LLVM::AtomicOrdering::monotonic);
  op.setSyncscope("device");
}

void Postbox::post(ArrayRef<IndexExpr> offsets, ValueRange words) const {
  Type i64 = builder.getI64Type();
  for (auto [offset, word] : llvm::zip_equal(offsets, words)) {
    Value wide = arith::ExtUIOp::create(builder, i64, word);
    store(offset,
          arith::OrIOp::create(builder, wide, emitter.emit(kMark, i64)));
  }
}

SmallVector<Value> Postbox::collect(ArrayRef<IndexExpr> offsets) const {
  Type i64 = builder.getI64Type();
  Value mark = emitter.emit(kMark, i64), zero = emitter.emit(0, i64);
  auto pointers = llvm::map_to_vector(
      offsets, [&](const IndexExpr &offset) { return getPointer(offset); });
  auto look = [&](OpBuilder &, Location, ValueRange) {
    SmallVector<Value> found;
    Value common = mark;
    for (Value pointer : pointers) {
      auto op = LLVM::LoadOp::create(builder, i64, pointer, kLetterBytes);
      op.setOrdering(LLVM::AtomicOrdering::monotonic);
      op.setSyncscope("device");
      found.push_back(op);
      common = arith::AndIOp::create(builder, common, op);
    }
    scf::ConditionOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, common, zero),
        found);
  };
  auto wait = scf::WhileOp::create(
      builder, SmallVector<Type>(offsets.size(), i64), ValueRange(), look,
      [&](OpBuilder &, Location, ValueRange) {
        scf::YieldOp::create(builder);
      });
  for (const IndexExpr &offset : offsets)
    store(offset, zero);
  return llvm::map_to_vector(wait.getResults(), [&](Value letter) -> Value {
    return arith::TruncIOp::create(builder, builder.getI32Type(), letter);
  });
}
