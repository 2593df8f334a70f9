//===- Mailbox.cpp - Words that a cluster's blocks send each other --------===//

#include "Mailbox.h"

#include "Lanes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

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
