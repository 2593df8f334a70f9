//===- Constants.cpp - Constant tensors as library data -------------------===//

#include "Program.h"

#include "Transforms/Accesses.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::sched;

/// Code reaches its library's data through 32-bit offsets.
constexpr int64_t kMaxConstantBytes = int64_t{1} << 30;

FailureOr<StringAttr> sched::getConstantBytes(arith::ConstantOp constant) {
  auto type = cast<RankedTensorType>(constant.getType());
  int64_t bytes = getByteWidth(type.getElementType());
  for (int64_t size : type.getShape())
    bytes = std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(bytes, size),
                               kMaxConstantBytes + 1);
  if (bytes > kMaxConstantBytes)
    return constant.emitError("a constant may have at most 1 GiB; pass this "
                              "one as an argument");

  std::string data;
  if (auto resource =
          dyn_cast<DenseResourceElementsAttr>(constant.getValue())) {
    ArrayRef<char> blob = resource.getData();
    if (std::ssize(blob) != bytes)
      return constant.emitError()
             << "resource '" << resource.getRawHandle().getKey() << "' has "
             << blob.size() << " bytes, but " << type << " needs " << bytes;
    data.assign(blob.begin(), blob.end());
  } else if (auto dense = dyn_cast<DenseElementsAttr>(constant.getValue())) {
    if (type.getElementType().isInteger(1)) {
      // MLIR packs these into bits.
      for (bool element : dense.getValues<bool>())
        data.push_back(static_cast<char>(element));
    } else {
      // A splat stores one element.
      ArrayRef<char> raw = dense.getRawData();
      while (std::ssize(data) < bytes)
        data.append(raw.begin(), raw.end());
    }
  } else {
    return constant.emitError(
        "a constant tensor must be 'dense' or 'dense_resource'");
  }
  return StringAttr::get(constant.getContext(), data);
}
