//===- HostBuilder.cpp - Shorthands for the LLVM dialect ------------------===//

#include "Program.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::sched;

static LLVM::LLVMFunctionType
getLLVMFunctionType(MLIRContext *context, Type result, TypeRange arguments) {
  return LLVM::LLVMFunctionType::get(result ? result
                                            : LLVM::LLVMVoidType::get(context),
                                     llvm::to_vector(arguments));
}

ModuleOp HostBuilder::getModule() {
  Operation *parent = getInsertionBlock()->getParentOp();
  auto module = dyn_cast<ModuleOp>(parent);
  return module ? module : parent->getParentOfType<ModuleOp>();
}

LLVM::LLVMFuncOp HostBuilder::beginFunction(Block *parent, const Twine &name,
                                            Type result,
                                            ArrayRef<Type> arguments,
                                            LLVM::Linkage linkage) {
  setInsertionPointToEnd(parent);
  auto func = LLVM::LLVMFuncOp::create(
      *this, name.str(), getLLVMFunctionType(context, result, arguments),
      linkage);
  func.setNoUnwind(true);
  setInsertionPointToStart(func.addEntryBlock(*this));
  return func;
}

Value HostBuilder::callRuntime(StringRef name, Type result,
                               ValueRange arguments) {
  ModuleOp module = getModule();
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    InsertionGuard guard(*this);
    setInsertionPointToStart(module.getBody());
    callee = LLVM::LLVMFuncOp::create(
        *this, name, getLLVMFunctionType(context, result, arguments));
  }
  return LLVM::CallOp::create(*this, callee, arguments).getResult();
}

LLVM::GlobalOp HostBuilder::defineBytes(const Twine &name, StringRef bytes,
                                        uint64_t alignment) {
  InsertionGuard guard(*this);
  setInsertionPointToEnd(getModule().getBody());
  return LLVM::GlobalOp::create(
      *this, LLVM::LLVMArrayType::get(getI8Type(), bytes.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, name.str(),
      getStringAttr(bytes), alignment);
}

Value HostBuilder::allocate(Type type) {
  InsertionGuard guard(*this);
  auto func =
      getInsertionBlock()->getParent()->getParentOfType<LLVM::LLVMFuncOp>();
  setInsertionPointToStart(&func.front());
  return LLVM::AllocaOp::create(*this, ptr, type, constant(1));
}

Value HostBuilder::pointerArray(ValueRange pointers) {
  Value array = allocate(LLVM::LLVMArrayType::get(ptr, pointers.size()));
  for (auto [index, pointer] : llvm::enumerate(pointers))
    storeElement(pointer, array, index);
  return array;
}

Value HostBuilder::makeMemRef(const LLVMTypeConverter &converter,
                              MemRefType type, Value memory, ValueRange sizes,
                              ValueRange strides) {
  Location loc = getLoc();
  auto memref =
      MemRefDescriptor::poison(*this, loc, converter.convertType(type));
  memref.setAllocatedPtr(*this, loc, memory);
  memref.setAlignedPtr(*this, loc, memory);
  memref.setConstantOffset(*this, loc, 0);
  for (auto [dim, size, stride] : llvm::enumerate(sizes, strides)) {
    memref.setSize(*this, loc, dim, toI64(size));
    memref.setStride(*this, loc, dim, toI64(stride));
  }
  return reinterpret(type, memref);
}

Value HostBuilder::loadElement(Type type, Value array, int64_t index) {
  return LLVM::LoadOp::create(
      *this, type,
      LLVM::GEPOp::create(*this, ptr, type, array,
                          ArrayRef<LLVM::GEPArg>(int32_t(index))));
}

void HostBuilder::storeElement(Value value, Value array, int64_t index) {
  LLVM::StoreOp::create(
      *this, value,
      LLVM::GEPOp::create(*this, ptr, value.getType(), array,
                          ArrayRef<LLVM::GEPArg>(int32_t(index))));
}

Value HostBuilder::offsetBytes(Value pointer, Value bytes) {
  return LLVM::GEPOp::create(*this, pointer.getType(), getI8Type(), pointer,
                             ValueRange(toI64(bytes)));
}

Value HostBuilder::constant(int64_t value) {
  return LLVM::ConstantOp::create(*this, i64, value);
}

Value HostBuilder::null() { return LLVM::ZeroOp::create(*this, ptr); }

Value HostBuilder::toI64(Value index) {
  return createOrFold<arith::IndexCastOp>(i64, index);
}

Value HostBuilder::toIndex(Value integer) {
  return createOrFold<arith::IndexCastOp>(getIndexType(), integer);
}

Value HostBuilder::reinterpret(Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(*this, type, value).getResult(0);
}
