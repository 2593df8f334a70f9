//===- Examples.cpp - Where the documented copies put each byte -----------===//
//
// Each input element holds its own position, so the buffer shows its source.
//
//===----------------------------------------------------------------------===//

#include "Harness.h"

constexpr PaddingMode kNormal = PaddingMode::Normal;
constexpr PaddingMode kCompact = PaddingMode::Compact;
constexpr DataCopyMVType kIn = DataCopyMVType::OUT_TO_UB;
constexpr DataCopyMVType kOut = DataCopyMVType::UB_TO_OUT;
constexpr int kUntouched = -2, kFill = -1;

template <typename T>
static LocalTensor<T> makeMarked() {
  LocalTensor<T> marked = makeLocal<T>();
  Duplicate(marked, T(kUntouched), 1024 / sizeof(T));
  PipeBarrier<PIPE_ALL>();
  return marked;
}

/// Prints each stretch as `bytes in the buffer = first byte in global memory`.
template <typename T>
static void printLayout(LocalTensor<T> buffer, int period = 0) {
  PipeBarrier<PIPE_ALL>();
  constexpr int size = sizeof(T), count = 1024 / size;
  for (int begin = 0, end; begin < count; begin = end) {
    int first = buffer.GetValue(begin);
    auto continues = [&](int at) {
      int expected = first < 0 ? first : first + at - begin;
      return int(buffer.GetValue(at)) ==
             (first >= 0 && period ? expected % period : expected);
    };
    for (end = begin + 1; end < count && continues(end);)
      ++end;
    if (first == kFill)
      printf("[%d,%d)=fill ", begin * size, end * size);
    else if (first != kUntouched)
      printf("[%d,%d)=%d ", begin * size, end * size, first * size);
  }
}

/// Its bytes hold their positions modulo 100.
template <PaddingMode mode>
static void loadVendorVector(const Test &test) {
  LocalTensor<int8_t> buffer = makeMarked<int8_t>();
  SetLoopModePara({2, 2, 80, 128, 160, 288}, kIn);
  DataCopyPad<int8_t, mode>(buffer, viewGlobal<int8_t>(test.x.address),
                            {2, 40, 0, 0, 0}, {true, 0, 0, kFill});
  ResetLoopModePara(kIn);
  printLayout(buffer, 100);
}

namespace {
/// A tile of a transpose that reverses three axes. `sizes` and the gather's
/// strides are in the result's order.
struct Transposition {
  int from, to;
  DataCopyExtParams load, store;
  int sizes[3], fromStrides[3], toStrides[3];
  LoopModeParams loadLoops = {1, 1, 0, 0, 0, 0};
  LoopModeParams storeLoops = {1, 1, 0, 0, 0, 0};
};
} // namespace

template <typename T, PaddingMode mode>
static void transposeTile(const Test &test, const Transposition &tile,
                          bool fillsPadding = true) {
  constexpr int size = sizeof(T);
  LocalTensor<T> in = fillsPadding ? makeMarked<T>() : makeLocal<T>();
  SetLoopModePara(tile.loadLoops, kIn);
  DataCopyPad<T, mode>(in, viewGlobal<T>(test.x.address)[tile.from / size],
                       tile.load, {fillsPadding, 0, 0, T(kFill)});
  ResetLoopModePara(kIn);
  if (fillsPadding)
    printLayout(in);

  LocalTensor<uint32_t> offsets = makeLocal<uint32_t>(2048);
  Duplicate(offsets, 0u, 512);
  PipeBarrier<PIPE_ALL>();
  auto dot = [](const int *strides, int i, int j, int k) {
    return i * strides[0] + j * strides[1] + k * strides[2];
  };
  for (int i = 0; i < tile.sizes[0]; ++i)
    for (int j = 0; j < tile.sizes[1]; ++j)
      for (int k = 0; k < tile.sizes[2]; ++k)
        offsets.SetValue(dot(tile.toStrides, i, j, k),
                         dot(tile.fromStrides, i, j, k) * size);
  synchronize<HardEvent::S_V>();
  LocalTensor<T> out = makeLocal<T>(2048);
  Gather(out, in, offsets, 0, 512);
  synchronize<HardEvent::V_MTE3>();
  SetLoopModePara(tile.storeLoops, kOut);
  DataCopyPad<T, mode>(viewGlobal<T>(test.y.address)[tile.to / size], out,
                       tile.store);
  ResetLoopModePara(kOut);
}

template <uint32_t pitch, PaddingMode mode>
static void transposeByNdDma(const Test &test) {
  LocalTensor<float> buffer = makeMarked<float>();
  NdDmaDci();
  DataCopy<float, 2>(buffer, test.x[158], {{{23, 1}, {1, pitch}, {4, 3}}, 0});
  printLayout(buffer);
  DataCopyPad<float, mode>(test.y[824 / 4], buffer, {3, 16, 0, 24, 0});
}

/// Counts the elements written, and those of them that are not the transpose's.
template <typename T, int rows, int middle, int columns>
static void runExample(const char *name, void (*kernel)(const Test &)) {
  T x[kTensorBytes / sizeof(T)], y[kTensorBytes / sizeof(T)];
  for (unsigned i = 0; i < kTensorBytes / sizeof(T); ++i) {
    x[i] = T(sizeof(T) == 1 ? i % 100 : i);
    y[i] = T(kUntouched);
  }
  runTest({name, kernel}, x, y);
  int written = 0, wrong = 0;
  for (int at = 0; at < int(kTensorBytes / sizeof(T)); ++at) {
    int i = at % rows, j = at / rows % middle, k = at / rows / middle;
    written += y[at] != kUntouched;
    wrong += y[at] != kUntouched && y[at] != (i * middle + j) * columns + k;
  }
  if (written)
    printf("%d written, %d wrong\n", written, wrong);
}

constexpr auto kRunBytes = runExample<int8_t, 1, 1, 1>;
constexpr auto kRunFirst = runExample<float, 10, 1, 23>;
constexpr auto kRunSecond = runExample<half, 7, 3, 11>;

static void runFirstExample() {
  kRunFirst("1, full, Normal", [](const Test &t) {
    transposeTile<float, kNormal>(t, {0,
                                      0,
                                      {6, 40, 52, 0, 0},
                                      {10, 24, 0, 16, 0},
                                      {10, 1, 6},
                                      {1, 0, 16},
                                      {8, 0, 1}});
  });
  kRunFirst("1, full, Compact", [](const Test &t) {
    transposeTile<float, kCompact>(t, {0,
                                       0,
                                       {6, 40, 52, 0, 0},
                                       {10, 24, 0, 16, 0},
                                       {10, 1, 6},
                                       {1, 0, 10},
                                       {6, 0, 1}});
  });
  kRunFirst("1, tail, Normal", [](const Test &t) {
    transposeTile<float, kNormal>(t, {632,
                                      824,
                                      {4, 12, 80, 1, 0},
                                      {3, 16, 0, 24, 0},
                                      {3, 1, 4},
                                      {1, 0, 16},
                                      {8, 0, 1}});
  });
  static const Transposition tail = {
      632,       824,       {4, 12, 80, 0, 0}, {3, 16, 0, 24, 0},
      {3, 1, 4}, {1, 0, 3}, {4, 0, 1}};
  kRunFirst("1, tail, Compact",
            [](const Test &t) { transposeTile<float, kCompact>(t, tail); });
  kRunFirst("1, tail, Compact with the full tile's stride", [](const Test &t) {
    Transposition wrong = tail;
    wrong.fromStrides[2] = 10;
    transposeTile<float, kCompact>(t, wrong, /*fillsPadding=*/false);
  });
}

static void runSecondExample() {
  kRunSecond("2, full, Normal", [](const Test &t) {
    transposeTile<half, kNormal>(t, {0,
                                     0,
                                     {12, 12, 10, 0, 0},
                                     {18, 8, 0, 6, 0},
                                     {6, 3, 4},
                                     {1, 16, 48},
                                     {48, 16, 1}});
  });
  kRunSecond("2, full, Compact", [](const Test &t) {
    transposeTile<half, kCompact>(t, {0,
                                      0,
                                      {3, 12, 10, 0, 0},
                                      {3, 8, 0, 6, 0},
                                      {6, 3, 4},
                                      {1, 6, 32},
                                      {16, 4, 1},
                                      {4, 1, 66, 64, 0, 0},
                                      {6, 1, 32, 42, 0, 0}});
  });
  kRunSecond("2, tail, Normal", [](const Test &t) {
    transposeTile<half, kNormal>(t, {276,
                                     260,
                                     {9, 10, 12, 0, 0},
                                     {15, 6, 0, 8, 0},
                                     {5, 3, 3},
                                     {1, 16, 48},
                                     {48, 16, 1}});
  });
  kRunSecond("2, tail, Compact", [](const Test &t) {
    transposeTile<half, kCompact>(t, {276,
                                      260,
                                      {3, 10, 12, 0, 0},
                                      {3, 6, 0, 8, 0},
                                      {5, 3, 3},
                                      {1, 5, 32},
                                      {16, 3, 1},
                                      {3, 1, 66, 64, 0, 0},
                                      {5, 1, 32, 42, 0, 0}});
  });
}

template <const NdDmaConfig &config>
static void padByNdDma(const Test &test) {
  LocalTensor<float> buffer = makeMarked<float>();
  NdDmaDci();
  DataCopy<float, 2, config>(
      buffer, test.x[10], {{{1, 23}, {1, 8}, {2, 2}, {1, 0}, {0, 1}}, kFill});
  printLayout(buffer);
}

static void runPadding() {
  kRunFirst("padded rows", [](const Test &t) {
    LocalTensor<float> buffer = makeMarked<float>();
    DataCopyPad(buffer, t.x, {2, 24, -24, 1, 0}, {true, 1, 2, kFill});
    printLayout(buffer);
  });
  static constexpr NdDmaConfig nearest = {true};
  kRunFirst("constant padding", padByNdDma<kDefaultNdDmaConfig>);
  kRunFirst("nearest padding", padByNdDma<nearest>);
  kRunFirst("stride 0", [](const Test &t) {
    LocalTensor<float> buffer = makeMarked<float>();
    NdDmaDci();
    DataCopy<float, 2>(buffer, t.x[1], {{{0, 5}, {2, 8}, {2, 2}}, 0});
    printLayout(buffer);
  });
}

void runExamples() {
  kRunBytes("vendor, Compact", loadVendorVector<kCompact>);
  kRunBytes("vendor, Normal", loadVendorVector<kNormal>);
  runFirstExample();
  runSecondExample();
  kRunFirst("3, aligned", transposeByNdDma<8, kNormal>);
  kRunFirst("3, packed", transposeByNdDma<4, kCompact>);
  runPadding();
}
