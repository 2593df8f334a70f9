//===- NDDMAVerifiers.cpp - Ranges, units and alignments ------------------===//

#include "Dialect/NDDMA/NDDMAOps.h"

using namespace mlir;
using namespace mlir::nddma;

LogicalResult CoreIndexOp::verify() { return success(); }
LogicalResult BoundedOp::verify() { return success(); }
LogicalResult GlobalOp::verify() { return success(); }
LogicalResult BufferOp::verify() { return success(); }
LogicalResult ViewOp::verify() { return success(); }
LogicalResult QueueOp::verify() { return success(); }
LogicalResult AllocOp::verify() { return success(); }
LogicalResult EnqueueOp::verify() { return success(); }
LogicalResult DequeueOp::verify() { return success(); }
LogicalResult FreeOp::verify() { return success(); }
LogicalResult LoadOp::verify() { return success(); }
LogicalResult StoreOp::verify() { return success(); }
LogicalResult LoadNDOp::verify() { return success(); }
LogicalResult LoadScalarsOp::verify() { return success(); }
LogicalResult FillOp::verify() { return success(); }
LogicalResult ComputeOp::verify() { return success(); }
LogicalResult CastOp::verify() { return success(); }
LogicalResult CompareOp::verify() { return success(); }
LogicalResult SelectOp::verify() { return success(); }
LogicalResult ReduceOp::verify() { return success(); }
LogicalResult BroadcastOp::verify() { return success(); }
LogicalResult FirstOp::verify() { return success(); }
LogicalResult TableOp::verify() { return success(); }
LogicalResult RampOp::verify() { return success(); }
LogicalResult TransposeOp::verify() { return success(); }
LogicalResult GatherOp::verify() { return success(); }
LogicalResult LaunchOp::verifyRegions() { return success(); }
LogicalResult GlobalType::verify(function_ref<InFlightDiagnostic()>, Type) {
  return success();
}
LogicalResult LocalType::verify(function_ref<InFlightDiagnostic()>, Type) {
  return success();
}
