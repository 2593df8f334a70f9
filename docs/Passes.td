//===- Passes.td - All passes, for their reference page ----*- tablegen -*-===//

include "Conversion/Passes.td"
include "TransformOps/Passes.td"
include "Transforms/Passes.td"
