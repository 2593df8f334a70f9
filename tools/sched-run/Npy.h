//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef SCHED_RUN_NPY_H
#define SCHED_RUN_NPY_H

#include "Array.h"

#include <ostream>

namespace mlir::sched::runtime {

/// Reads versions 1 to 3, in either order of axes and of bytes. A void type of
/// two bytes is bf16.
Array readNpy(const std::string &path);

void writeNpy(const Array &array, std::ostream &file);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_NPY_H
