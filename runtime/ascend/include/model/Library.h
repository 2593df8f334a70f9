//===- Library.h - What the calls forward to --------------------*- C++ -*-===//
//
// The functions of libSchedAscendModel.a, which act on the core that this
// thread is running. `call` is the vendor's name, for messages.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_ASCEND_MODEL_LIBRARY_H
#define SCHED_ASCEND_MODEL_LIBRARY_H

#include "Parameters.h"

namespace mlir::sched::ascend {

/// One bit each, so that a set of types is a mask.
enum Type : unsigned {
  Bool = 1 << 0,
  I8 = 1 << 1,
  U8 = 1 << 2,
  I16 = 1 << 3,
  U16 = 1 << 4,
  I32 = 1 << 5,
  U32 = 1 << 6,
  I64 = 1 << 7,
  U64 = 1 << 8,
  F16 = 1 << 9,
  BF16 = 1 << 10,
  F32 = 1 << 11,
  F64 = 1 << 12,
};

constexpr unsigned kSigned = I8 | I16 | I32 | I64;
constexpr unsigned kUnsigned = U8 | U16 | U32 | U64;
constexpr unsigned kIntegers = kSigned | kUnsigned;
constexpr unsigned kBytes = I8 | U8;
constexpr unsigned kHalfOrFloat = F16 | F32;
constexpr unsigned kNumbers = kIntegers | kHalfOrFloat | BF16;
constexpr unsigned kAnyType = kNumbers | Bool | F64;

enum class Pipe { Scalar, Vector, Load, Store };

/// A place in the unified buffer. A `buffer` of 0 is none.
struct Local {
  int32_t buffer;
  int64_t offset;
};

/// A tensor if `scalar` is null.
struct Operand {
  Local tensor;
  const void *scalar;
};

int64_t getCoreIndex();
int64_t getCoreCount();
void setSaturation(AscendC::SaturationMode mode, bool enabled);

uint16_t encodeFloat(Type type, double value);
float decodeFloat(Type type, uint16_t bits);

// Buffers, queues and flags. A handle of 0 has not been initialised.
void initBuffer(int32_t &handle, int64_t bytes);
void initQueue(int32_t &handle, Pipe producer, Pipe consumer, int depth,
               int buffers, int64_t bytes);
Local getBuffer(int32_t handle);
Local allocateTensor(int32_t queue);
void enqueueTensor(int32_t queue, Local tensor);
Local dequeueTensor(int32_t queue);
void freeTensor(int32_t queue, Local tensor);
void setFlag(Pipe from, Pipe to, int id);
void waitFlag(Pipe from, Pipe to, int id);
void pipeBarrier(pipe_t pipe);

// Scalar access.
void getLocal(Local from, void *value, int bytes);
void setLocal(Local to, const void *value, int bytes);
void getGlobal(const void *from, void *value, int bytes);
void setGlobal(void *to, const void *value, int bytes);
void cleanDataCache();

// DMA.
struct Padding {
  bool hasValue;
  int left, right;
  const void *value;
};
struct NdDmaLoops {
  int rank;
  const uint64_t *gmStrides;
  const uint32_t *ubStrides, *sizes;
  const uint8_t *left, *right;
};
void loadRows(int elementBytes, Local to, const void *from,
              AscendC::PaddingMode mode, const AscendC::DataCopyExtParams &rows,
              const Padding &padding);
void storeRows(int elementBytes, void *to, Local from,
               AscendC::PaddingMode mode,
               const AscendC::DataCopyExtParams &rows);
/// Null resets it.
void setLoopMode(AscendC::DataCopyMVType direction,
                 const AscendC::LoopModeParams *loops);
void loadNd(int elementBytes, Local to, const void *from,
            const NdDmaLoops &loops, const AscendC::NdDmaConfig &config,
            const void *padding);
void invalidateNdDmaCache();

// Vector calls.
enum class Op {
  // Two operands.
  Add,
  Sub,
  Mul,
  Div,
  Max,
  Min,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Power,
  Fmod,
  // One operand.
  Copy,
  Not,
  Abs,
  Neg,
  Relu,
  Exp,
  Ln,
  Sqrt,
  Rsqrt,
  Reciprocal,
  Tanh,
  Erf,
  Sin,
  Cos,
  Floor,
  Ceil,
  Round,
  Trunc,
};

enum Rule : unsigned {
  /// The destination may not be a source.
  Apart = 1,
  FlushSubnormals = 2,
  /// Defined only up to the largest half.
  SmallArguments = 4,
};

/// An op of one operand takes it twice.
void mapElements(const char *call, Op op, Type type, Local to, Operand a,
                 Operand b, int64_t count, unsigned rules = 0);
void castElements(Type toType, Local to, Type fromType, Local from,
                  AscendC::RoundMode mode, int64_t count);
void compareElements(const char *call, Type type, Local mask, Local a,
                     Operand b, AscendC::CMPMODE mode, int64_t count);
void selectElements(Type type, Local to, Local mask, Local a, Operand b,
                    AscendC::SELMODE mode, int64_t count);
void duplicateElement(Type type, Local to, Operand value, int64_t count);
void createIndices(Type type, Local to, const void *first, int64_t count);
void gatherElements(Type type, Local to, Local from, Local offsets,
                    int64_t base, int64_t count);
/// Lengths are in bytes.
void copyBlocks(Local to, Local from, int64_t rows, int64_t rowBytes,
                int64_t fromGap, int64_t toGap);
/// `axis` is negative in the form that takes a tiling.
void broadcastElements(Type type, Local to, Local from, int64_t rank,
                       const uint32_t *toShape, const uint32_t *fromShape,
                       int axis);
void reduceFlat(const char *call, Op op, Type type, Local to, Local from,
                Local temporary, int64_t count);

struct Reduction {
  Op op;
  bool alongRows, reusesSource, isPadded;
  const uint32_t *shape;
  /// Null to use what no buffer took.
  const Local *temporary;
};
void reduceMatrix(const char *call, Type type, Local to, Local from,
                  const Reduction &reduction);

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_MODEL_LIBRARY_H
