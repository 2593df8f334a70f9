//===- Interface.cpp - A library's tables and entry points ----------------===//
//
// The records here are the structs of sched/Abi.h and sched/Program.h, field by
// field.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

#include "Target/Library.h"
#include "Target/TargetMachine.h"
#include "Transforms/Accesses.h"
#include "sched/Program.h"

#include <variant>

using namespace mlir;
using namespace mlir::sched;

namespace {

/// An integer, or the address of a symbol. A null pointer is the integer zero.
using Field = std::variant<int64_t, Operation *>;

constexpr Field kNull = int64_t{0};

/// A cache line, which no vector load of a constant then straddles.
constexpr uint64_t kConstantAlignment = 64;

class InterfaceBuilder {
public:
  InterfaceBuilder(ModuleOp module, const Target &target)
      : module(module), target(target), b(module.getLoc()) {
    b.setInsertionPointToEnd(module.getBody());
    launcher = declare("sched_rt_" +
                       (target.isOpenCL() ? "opencl" : target.getName()));
    targetName = defineString("sched.target", target.getName());
    if (target.isCPU())
      features = defineString("sched.features", getEnabledFeatures(target));
  }

  void build(ArrayRef<Program> programs);

private:
  Operation *declare(const Twine &name);
  Operation *defineString(const Twine &name, StringRef text);
  LLVM::GlobalOp defineRecord(const Twine &name, ArrayRef<Field> fields);
  Operation *defineTypes(const Program &program);
  Field defineRequirements(const Program &program);
  Operation *defineProgram(const Program &program);
  void defineEntryPoints(const Program &program, LLVM::GlobalOp function);

  ModuleOp module;
  const Target &target;
  HostBuilder b;
  Field launcher;
  Field targetName;
  Field features = kNull;
};

} // namespace

Operation *InterfaceBuilder::declare(const Twine &name) {
  return LLVM::GlobalOp::create(b, b.getI8Type(), /*isConstant=*/true,
                                LLVM::Linkage::External, name.str(),
                                /*value=*/Attribute());
}

Operation *InterfaceBuilder::defineString(const Twine &name, StringRef text) {
  return b.defineBytes(name, text.str() + '\0');
}

LLVM::GlobalOp InterfaceBuilder::defineRecord(const Twine &name,
                                              ArrayRef<Field> fields) {
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::map_to_vector(fields, [&](const Field &field) {
        return std::holds_alternative<int64_t>(field) ? b.i64 : b.ptr;
      }));
  auto global = LLVM::GlobalOp::create(b, type, /*isConstant=*/true,
                                       LLVM::Linkage::Private, name.str(),
                                       /*value=*/Attribute(), alignof(int64_t));
  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&global.getInitializerRegion());
  Value record = LLVM::ZeroOp::create(b, type);
  for (auto [position, field] : llvm::enumerate(fields)) {
    const int64_t *number = std::get_if<int64_t>(&field);
    Value value =
        number ? b.constant(*number)
               : LLVM::AddressOfOp::create(
                     b, b.ptr,
                     SymbolTable::getSymbolName(std::get<Operation *>(field))
                         .getValue());
    record = LLVM::InsertValueOp::create(b, record, value, int64_t(position));
  }
  LLVM::ReturnOp::create(b, record);
  return global;
}

static int64_t getElementKind(Type type) {
  if (type.isInteger(1))
    return SCHED_BOOL;
  if (type.isBF16())
    return SCHED_BFLOAT;
  if (type.isFloat())
    return SCHED_FLOAT;
  if (type.isSignedInteger())
    return SCHED_SIGNED;
  return type.isUnsignedInteger() ? SCHED_UNSIGNED : SCHED_SIGNLESS;
}

Operation *InterfaceBuilder::defineTypes(const Program &program) {
  SmallVector<Field> types;
  for (Type type : llvm::concat<const Type>(program.type.getInputs(),
                                            program.type.getResults())) {
    auto tensor = cast<RankedTensorType>(type);
    std::string name = program.symbol + ".type" + std::to_string(types.size());
    SmallVector<Field> shape;
    for (int64_t size : tensor.getShape())
      shape.push_back(ShapedType::isStatic(size) ? size
                                                 : int64_t{SCHED_DYNAMIC_SIZE});
    Type element = tensor.getElementType();
    types.push_back(defineRecord(
        name, {getElementKind(element), 8 * getByteWidth(element),
               tensor.getRank(), defineRecord(name + ".shape", shape)}));
  }
  return defineRecord(program.symbol + ".types", types);
}

Field InterfaceBuilder::defineRequirements(const Program &program) {
  if (!target.isKhronos())
    return kNull;
  SmallVector<StringRef> extensions;
  if (target.isOpenCL() && program.usesFloat64)
    extensions.push_back("cl_khr_fp64");
  if (target.isOpenCL() && program.usesSubgroups)
    extensions.push_back("cl_khr_subgroup_shuffle");
  // Another driver may build this source, and then compute something else.
  if (target.hasInlinePTX)
    extensions.push_back("cl_nv_device_attribute_query");
  // Some drivers print their warnings, which are about style.
  StringRef options;
  if (target.kind == Target::Kind::OpenCL)
    options = program.usesSubgroups ? "-w -cl-std=CL3.0" : "-w";
  int64_t minSubgroupSize =
      target.isOpenCL() && program.usesSubgroups ? target.subgroupSize : 0;
  return defineRecord(program.symbol + ".requirements",
                      {minSubgroupSize, kNull,
                       int64_t{target.isVulkan() ? INT32_MAX : 0},
                       defineString(program.symbol + ".extensions",
                                    llvm::join(extensions, " ")),
                       defineString(program.symbol + ".options", options)});
}

Operation *InterfaceBuilder::defineProgram(const Program &program) {
  const std::string &symbol = program.symbol;
  SmallVector<Field> constants;
  for (auto [number, bytes] : llvm::enumerate(program.constants))
    constants.append({b.defineBytes(symbol + ".constant" + Twine(number), bytes,
                                    kConstantAlignment),
                      int64_t(bytes.size())});
  SmallVector<Field> kernels;
  for (const Kernel &kernel : program.kernels) {
    kernels.push_back(defineString(kernel.name + ".entry", kernel.name));
    llvm::append_range(kernels, kernel.block);
    llvm::append_range(kernels, kernel.cluster);
    kernels.append({kernel.dynamicSharedBytes, int64_t{kernel.startsEarly}});
    kernels.append(
        {int64_t(kernel.parameters.size()),
         kernel.parameters.empty()
             ? kNull
             : defineRecord(kernel.name + ".parameters",
                            llvm::to_vector_of<Field>(kernel.parameters)),
         kernel.workgroupBytes});
    for (StringRef suffix : {kDeviceCodeSuffix, kDeviceBytesSuffix})
      kernels.push_back(target.isVulkan() ? declare(kernel.name + suffix)
                                          : kNull);
  }
  LLVM::GlobalOp state = defineRecord(symbol + ".state", {kNull});
  state.setConstant(false);
  Field code = kNull, codeBytes = kNull;
  // Each Vulkan kernel has its own.
  bool hasCode = !kernels.empty() && !target.isVulkan();
  if (hasCode)
    code = declare(symbol + kDeviceModuleSuffix + kDeviceCodeSuffix);
  if (hasCode && usesSPIRV(target))
    codeBytes = declare(symbol + kDeviceModuleSuffix + kDeviceBytesSuffix);
  return defineRecord(symbol + ".program",
                      {launcher, LLVM::LLVMFuncOp(program.plan),
                       LLVM::LLVMFuncOp(program.run), state,
                       program.zeroedBytes, int64_t(program.constants.size()),
                       defineRecord(symbol + ".constants", constants), features,
                       code, int64_t(program.kernels.size()),
                       defineRecord(symbol + ".kernels", kernels), codeBytes,
                       defineRequirements(program)});
}

void InterfaceBuilder::defineEntryPoints(const Program &program,
                                         LLVM::GlobalOp function) {
  OpBuilder::InsertionGuard guard(b);
  Type status =
      LLVM::LLVMStructType::getLiteral(b.getContext(), {b.getI32Type(), b.ptr});
  auto begin = [&](StringRef suffix, ArrayRef<Type> parameters) {
    return b.beginFunction(module.getBody(), program.symbol + suffix, status,
                           parameters, LLVM::Linkage::External);
  };
  auto forward = [&](StringRef callee, SmallVector<Value> arguments) {
    arguments.insert(arguments.begin(), LLVM::AddressOfOp::create(b, function));
    LLVM::ReturnOp::create(b, b.callRuntime(callee, status, arguments));
  };
  size_t numInputs = program.type.getNumInputs();
  size_t numTensors = numInputs + program.type.getNumResults();
  SmallVector<Type> tensors(numTensors, b.ptr);

  SmallVector<Type> parameters = tensors;
  parameters.append({b.ptr, b.ptr, b.i64});
  LLVM::LLVMFuncOp call = begin(kCallSuffix, parameters);
  call->setAttr(kSourceNameAttrName, program.name);
  call->setAttr(kSourceTypeAttrName, TypeAttr::get(program.type));
  ValueRange arguments = call.getArguments();
  forward("sched_rt_call",
          {b.pointerArray(arguments.take_front(numTensors)),
           arguments[numTensors], arguments[numTensors + 1], arguments.back()});

  arguments = begin(kResultShapesSuffix, tensors).getArguments();
  forward("sched_rt_query",
          {b.pointerArray(arguments.take_front(numInputs)),
           b.pointerArray(arguments.drop_front(numInputs)), b.null()});

  parameters.assign(numInputs + 1, b.ptr);
  arguments = begin(kWorkspaceSizeSuffix, parameters).getArguments();
  forward("sched_rt_query",
          {b.pointerArray(arguments.drop_back()), b.null(), arguments.back()});

  arguments = begin(kPrepareSuffix, {b.getI32Type(), b.ptr, b.ptr, b.i64})
                  .getArguments();
  forward("sched_rt_prepare", llvm::to_vector(arguments));
}

void InterfaceBuilder::build(ArrayRef<Program> programs) {
  SmallVector<Field> functions;
  for (const Program &program : programs) {
    b.setLoc(program.loc);
    LLVM::GlobalOp function =
        defineRecord(program.symbol + ".function",
                     {defineString(program.symbol + ".name", program.name),
                      targetName, int64_t{program.type.getNumInputs()},
                      int64_t{program.type.getNumResults()},
                      defineTypes(program), defineProgram(program)});
    defineEntryPoints(program, function);
    functions.push_back(function);
  }
  b.setLoc(module.getLoc());
  // Weak, so that one program can link several objects.
  defineRecord("sched_library",
               {int64_t{SCHED_ABI_VERSION}, declare("sched_rt_api"),
                int64_t(programs.size()),
                defineRecord("sched.functions", functions)})
      .setLinkage(LLVM::Linkage::Weak);
}

void sched::buildInterface(ModuleOp module, ArrayRef<Program> programs,
                           const Target &target) {
  InterfaceBuilder(module, target).build(programs);
}
