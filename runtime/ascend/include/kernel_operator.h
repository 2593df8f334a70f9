//===- kernel_operator.h - Ascend C, on a model of the device ---*- C++ -*-===//
//
// Offers the vendor's documented calls to a host compiler (C++17). Each checks
// its types and forwards to libSchedAscendModel.a, so that kernels compile
// quickly. docs/AscendModel.md lists the calls, their sources and their rules.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_ASCEND_KERNEL_OPERATOR_H
#define SCHED_ASCEND_KERNEL_OPERATOR_H

#define __global__
#define __vector__
#define __aicore__
#define __gm__
#define GM_ADDR uint8_t *

#include "model/Compute.h"
#include "model/DataCopy.h"
#include "model/Math.h"
#include "model/Pipe.h"
#include "model/Reduce.h"

#endif // SCHED_ASCEND_KERNEL_OPERATOR_H
