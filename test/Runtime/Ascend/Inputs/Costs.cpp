//===- Costs.cpp - The estimates of single calls and of kernels -----------===//

#include "Harness.h"
#include "sched/Ascend.h"
#include "sched/AscendCost.h"

using namespace mlir::sched::ascend;

static void printEstimates(const Test &test) {
  static float input[kTensorBytes / 4], result[kTensorBytes / 4];
  runTest(test, input, result);
  auto [cycles, bytes, copies, scalars] = sched_ascend_estimates();
  printf("%.1f cycles, %ld bytes, %ld copies, %ld scalars\n", cycles, bytes,
         copies, scalars);
}

/// Four tiles, of 1024 bytes each.
template <int buffers>
static void runTiles(const Test &test) {
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, buffers, 1024);
  for (int i = 0; i < 1024; i += 256) {
    LocalTensor<float> tile = queue.template AllocTensor<float>();
    load(tile, test.x[i], 256);
    queue.EnQue(tile);
    tile = queue.template DeQue<float>();
    store(test.y[i], tile, 256);
    queue.FreeTensor(tile);
  }
}

void runCosts() {
  // The 6x10 tile of a 10x23 matrix of floats, on 64 cores.
  constexpr Dma aligned = {4, 64, 2, {{6, 23, 1}, {10, 1, 8}}};
  constexpr Dma packed = {4, 64, 2, {{6, 23, 1}, {10, 1, 6}}};
  printf("load %.2f\n", estimateLoad({4, 64, 2, {{10, 1, 1}, {6, 23, 16}}}));
  printf("store %.2f\n", estimateStore({4, 64, 2, {{6, 1, 1}, {10, 10, 8}}}));
  printf("older NDDMA %.2f\n", estimateNdDmaCoarsely(aligned));
  printf("aligned NDDMA %.1f\n", estimateNdDma(aligned));
  printf("packed NDDMA %.1f\n", estimateNdDma(packed));

  printEstimates({"that load",
                  [](const Test &t) {
                    DataCopyPad(makeLocal(384), t.x, {6, 40, 52, 0, 0}, {});
                  },
                  64});
  printEstimates({"slowest cores",
                  [](const Test &t) {
                    t.x.GetValue(0);
                    Duplicate(makeLocal(), 0.f, GetBlockIdx() == 1 ? 256 : 1);
                  },
                  3, 2});
  printEstimates({"one buffer", runTiles<1>});
  printEstimates({"two buffers", runTiles<2>});
}
