//===- Library.cpp - Vector calls, as functions of a library --------------===//
//
// Each function maps a vector to one of the same length, a multiple of `kTile`.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

constexpr int kTile = 8192;

template <typename T>
using Tile = LocalTensor<T>;

template <typename In, typename Out, void (*compute)(Tile<Out>, Tile<In>)>
__global__ __vector__ void mapTiles(GM_ADDR x, GM_ADDR y, int64_t count) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 2, kTile * sizeof(In));
  pipe.InitBuffer(outputs, 1, kTile * sizeof(Out));
  for (int64_t i = GetBlockIdx() * kTile; i < count;
       i += GetBlockNum() * kTile) {
    Tile<In> in = inputs.AllocTensor<In>();
    load(in, viewGlobal<In>(x)[i], kTile);
    inputs.EnQue(in);
    in = inputs.DeQue<In>();
    Tile<Out> out = outputs.AllocTensor<Out>();
    compute(out, in);
    inputs.FreeTensor(in);
    outputs.EnQue(out);
    out = outputs.DeQue<Out>();
    store(viewGlobal<Out>(y)[i], out, kTile);
    outputs.FreeTensor(out);
  }
}

static const char *planMap(const int64_t *sizes, int64_t *resultSizes,
                           int64_t *workspaceBytes) {
  *resultSizes = *sizes;
  *workspaceBytes = 0;
  return *sizes % kTile ? "the length is not a number of tiles" : nullptr;
}

template <typename In, typename Out, void (*compute)(Tile<Out>, Tile<In>)>
static void runMap(SchedCall *call, void *const *data, const int64_t *sizes,
                   const int64_t *, void *) {
  struct Context {
    GM_ADDR x;
    GM_ADDR y;
    int64_t count;
  } context = {static_cast<uint8_t *>(data[0]), static_cast<uint8_t *>(data[1]),
               *sizes};
  auto body = [](void *context, int64_t, int64_t) {
    auto [x, y, count] = *static_cast<Context *>(context);
    mapTiles<In, Out, compute>(x, y, count);
  };
  sched_rt_ascend_launch(call, body, &context, 64);
}

/// A bfloat16_t passes as its bits, since NumPy has no such type.
template <typename T>
static const SchedTensorType *getType() {
  using namespace model;
  static const int64_t size = SCHED_DYNAMIC_SIZE;
  static const SchedTensorType type = {kType<T> & kSigned ? SCHED_SIGNED
                                       : kType<T> & (kUnsigned | BF16)
                                           ? SCHED_UNSIGNED
                                           : SCHED_FLOAT,
                                       8 * sizeof(T), 1, &size};
  return &type;
}

template <typename In, typename Out, void (*compute)(Tile<Out>, Tile<In>)>
static const SchedFunction *define(const char *name) {
  static const SchedTensorType *types[] = {getType<In>(), getType<Out>()};
  static SchedProgram program;
  program.launcher = &sched_rt_ascend;
  program.plan = planMap;
  program.run = runMap<In, Out, compute>;
  static SchedFunction function = {name, "ascend", 1, 1, types, &program};
  return &function;
}

#define DEFINE(name, In, Out, ...)                                             \
  define<In, Out, +[](Tile<Out> y, Tile<In> x) { __VA_ARGS__; }>(name)

constexpr int kHalf = kTile / 2;
/// Combines the first half of a tile with the second, both ways round.
#define BINARY(name, T, call)                                                  \
  DEFINE(name, T, T, call(y, x, x[kHalf], kHalf),                              \
         call(y[kHalf], x[kHalf], x, kHalf))
#define UNARY(name, T, call) DEFINE(name, T, T, call(y, x, kTile))
#define CAST(name, In, Out, mode, saturates)                                   \
  DEFINE(name, In, Out, SetSaturationFlag<SaturationMode::FLOAT>(saturates),   \
         SetSaturationFlag<SaturationMode::CAST>(saturates),                   \
         Cast(y, x, RoundMode::mode, kTile))
/// Reduces the first 37 rows of 21, into a tile of zeros.
#define REDUCE(name, T, call, pattern)                                         \
  DEFINE(name, T, T, const uint32_t shape[] = {37, 21};                        \
         Duplicate(y, T(0), kTile);                                            \
         call<T, Pattern::Reduce::pattern, true>(y, x, shape, false))

static constexpr ExpConfig kExactExp = {ExpAlgo::PRECISION_1ULP_FTZ_FALSE};

static void keepSmaller(Tile<float> y, Tile<float> x) {
  Tile<uint8_t> mask = y[kHalf].ReinterpretCast<uint8_t>();
  Compare(mask, x, x[kHalf], CMPMODE::LT, kHalf);
  Select(y, mask, x, x[kHalf], SELMODE::VSEL_TENSOR_TENSOR_MODE, kHalf);
  Copy(y[kHalf], y, kHalf);
}

static void broadcastMiddle(Tile<int16_t> y, Tile<int16_t> x) {
  const uint32_t from[] = {1, 3, 1, 5, 1}, to[] = {2, 3, 7, 5, 3};
  BroadcastTiling tiling;
  GetBroadcastTilingInfo<int16_t>(5, to, from, false, tiling);
  Duplicate(y, int16_t(0), kTile);
  Broadcast<int16_t>(y, x, to, from, &tiling);
}

/// A dozen calls.
static void takeSoftmax(Tile<float> y, Tile<float> x) {
  const uint32_t shape[] = {kTile / 128, 128}, column[] = {kTile / 128, 1};
  Tile<float> rows = makeLocal(kTile / 32), spread = y;
  ReduceMax<float, Pattern::Reduce::AR>(rows, x, shape, true);
  Broadcast<float, 2, 1>(spread, rows, shape, column);
  Sub(x, x, spread, kTile);
  Muls(x, x, 2.f, kTile);
  Adds(x, x, -2.f, kTile);
  Maxs(x, x, -80.f, kTile);
  Muls(x, x, 0.5f, kTile);
  Exp(x, x, kTile);
  ReduceSum<float, Pattern::Reduce::AR>(rows, x, shape, true);
  Reciprocal(rows, rows, kTile / 128);
  Broadcast<float, 2, 1>(spread, rows, shape, column);
  Mul(y, x, spread, kTile);
}

static const SchedFunction *const kFunctions[] = {
    BINARY("add_i8", int8_t, Add),
    BINARY("sub_f16", half, Sub),
    BINARY("mul_u16", uint16_t, Mul),
    BINARY("div_i32", int32_t, Div),
    BINARY("div_f32", float, Div),
    BINARY("max_f32", float, Max),
    BINARY("min_f32", float, Min),
    BINARY("min_u64", uint64_t, Min),
    BINARY("xor_i64", int64_t, BitwiseXor),
    BINARY("shift_left_i16", int16_t, ShiftLeft),
    BINARY("shift_right_i16", int16_t, ShiftRight),
    BINARY("fmod_f32", float, Fmod),
    BINARY("power_i32", int32_t, Power),
    UNARY("abs_i8", int8_t, Abs),
    UNARY("exp_flushing", float, Exp),
    UNARY("exp", float, (Exp<float, kExactExp>)),
    UNARY("round", float, Round),
    UNARY("tanh", float, Tanh),
    CAST("f16_f32", half, float, CAST_NONE, false),
    CAST("f32_f16", float, half, CAST_RINT, false),
    CAST("f32_f16_saturating", float, half, CAST_RINT, true),
    CAST("f32_f16_floor", float, half, CAST_FLOOR, false),
    CAST("f32_bf16", float, bfloat16_t, CAST_RINT, false),
    CAST("f32_bf16_trunc", float, bfloat16_t, CAST_TRUNC, false),
    CAST("f32_f32_ceil", float, float, CAST_CEIL, false),
    CAST("f32_i32", float, int32_t, CAST_TRUNC, true),
    CAST("i32_i16", int32_t, int16_t, CAST_NONE, false),
    CAST("i32_i16_saturating", int32_t, int16_t, CAST_NONE, true),
    CAST("i64_f32", int64_t, float, CAST_RINT, false),
    REDUCE("sum_rows", int32_t, ReduceSum, AR),
    REDUCE("sum_columns", int32_t, ReduceSum, RA),
    REDUCE("max_rows", float, ReduceMax, AR),
    define<float, float, keepSmaller>("keep_smaller"),
    define<int16_t, int16_t, broadcastMiddle>("broadcast"),
    define<float, float, takeSoftmax>("softmax"),
};

extern "C" const SchedLibrary sched_library = {
    SCHED_ABI_VERSION, &sched_rt_api, sizeof kFunctions / sizeof(void *),
    kFunctions};
