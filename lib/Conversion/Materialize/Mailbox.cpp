//===- Mailbox.cpp - Words that a cluster's blocks send each other --------===//

#include "Mailbox.h"

#include "Lanes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kWordBytes = 4;

Mailbox::Mailbox(IndexEmitter &emitter, Device &device, Value isFirst)
    : emitter(emitter), builder(emitter.getBuilder()), isFirst(isFirst) {
  Type i32 = builder.getI32Type();
  barrier = getAddress(
      device.allocate(Scope::Workgroup, {}, builder.getI64Type()).memref);
  parity = device.allocate(Scope::Private, {}, i32).memref;
  Value zero = emitter.emit(0, i32);
  memref::StoreOp::create(builder, zero, parity, emitter.emit(0));
  createIfThen(builder, isFirst, [&] {
    emitPTX("mbarrier.init.shared.b64 [$0], 1;", barrier);
    NVVM::FenceMbarrierInitOp::create(builder);
  });
  close(/*repeats=*/false);
}

Value Mailbox::getAddress(Value memref) const {
  return arith::IndexCastOp::create(
      builder, builder.getI32Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref));
}

/// LLVM has no intrinsic for `st.async`. All operands are i32.
void Mailbox::emitPTX(StringRef text, ValueRange operands) const {
  SmallVector<StringRef> constraints(operands.size(), "r");
  constraints.push_back("~{memory}");
  LLVM::InlineAsmOp::create(
      builder, Type(), operands, text, llvm::join(constraints, ","),
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
}

void Mailbox::open() const { NVVM::ClusterWaitOp::create(builder, UnitAttr()); }

void Mailbox::send(Value word, Value slots, const IndexExpr &offset,
                   const IndexExpr &peer) const {
  Type i32 = builder.getI32Type();
  Value base = getAddress(slots);
  Value slot = arith::AddIOp::create(builder, base,
                                     emitter.emit(offset * kWordBytes, i32));
  emitPTX("{ .reg .b32 slot, signal;\n"
          "mapa.shared::cluster.u32 slot, $1, $3;\n"
          "mapa.shared::cluster.u32 signal, $2, $3;\n"
          "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 "
          "[slot], $0, [signal]; }",
          {word, slot, barrier, emitter.emit(peer, i32)});
}

void Mailbox::receive(int64_t words) const {
  Type i32 = builder.getI32Type();
  createIfThen(builder, isFirst, [&] {
    emitPTX("mbarrier.arrive.expect_tx.shared.b64 _, [$0], $1;",
            {barrier, emitter.emit(words * kWordBytes, i32)});
  });
  Value zero = emitter.emit(0);
  Value phase = memref::LoadOp::create(builder, parity, zero);
  emitPTX("{ .reg .pred done;\n"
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
