//===- Rules.cpp - A kernel that breaks each of the model's rules ---------===//

#include "Harness.h"

/// Ready to be stored.
static LocalTensor<float> makeZeros() {
  LocalTensor<float> zeros = makeLocal();
  Duplicate(zeros, 0.f, 256);
  synchronize<HardEvent::V_MTE3>();
  return zeros;
}

/// Three elements and their padding, ready for vector calls.
static LocalTensor<float> loadThree(const Test &test) {
  LocalTensor<float> three = makeLocal();
  load(three, test.x, 3);
  synchronize<HardEvent::MTE2_V>();
  return three;
}

static void storeResult(const Test &test, LocalTensor<float> result,
                        uint32_t count) {
  PipeBarrier<PIPE_ALL>();
  store(test.y, result, count);
}

static void expect(const char *name, void (*kernel)(const Test &),
                   int64_t cores = 1, int64_t launches = 1) {
  alignas(64) static char input[kTensorBytes], result[kTensorBytes];
  runTest({name, kernel, cores, launches}, input, result);
}

static void testBounds() {
  // CHECK: past a buffer: {{.*}} Duplicate: out of bounds: the destination is bytes [0, 68) of a buffer of 64
  expect("past a buffer", [](const Test &t) {
    auto a = makeLocal(64);
    makeLocal();
    Duplicate(a, 0.f, 17);
  });
  // CHECK: fill past a buffer: {{.*}} DataCopyPad: out of bounds: the destination is bytes [0, 96) of a buffer of 64
  expect("fill past a buffer", [](const Test &t) {
    DataCopyPad(makeLocal(64), t.x, {3, 4, 0, 0, 0}, {});
  });
  // CHECK: past an input: {{.*}} DataCopyPad: out of bounds: it reads bytes [4080, 4100) of a tensor of 4096
  expect("past an input",
         [](const Test &t) { load(makeLocal(), t.x[1020], 5); });
  // CHECK: past the workspace: {{.*}} DataCopyPad: out of bounds: it writes bytes [4080, 4100)
  expect("past the workspace",
         [](const Test &t) { store(t.workspace[1020], makeZeros(), 5); });
  // CHECK: stray address: {{.*}} GetValue: out of bounds: the address in global memory is in none
  expect("stray address",
         [](const Test &t) { viewGlobal<float>(nullptr).GetValue(0); });
  // CHECK: write to an input: {{.*}} DataCopyPad: out of bounds: it writes to an input
  expect("write to an input",
         [](const Test &t) { store(t.x, makeZeros(), 1); });
  // CHECK: gather past a buffer: {{.*}} Gather: out of bounds: what is gathered is bytes [64, 68)
  expect("gather past a buffer", [](const Test &t) {
    auto offsets = makeLocal<uint32_t>();
    Duplicate(offsets, 64u, 8);
    Gather(makeLocal(), makeLocal(64), offsets, 0, 8);
  });
  // CHECK: no buffer: {{.*}} Duplicate: out of bounds: a tensor has no buffer
  expect("no buffer",
         [](const Test &t) { Duplicate(LocalTensor<float>(), 0.f, 1); });
}

static void testAlignment() {
  // CHECK: misaligned operand: {{.*}} Add: misaligned: a source starts at byte 16
  expect("misaligned operand", [](const Test &t) {
    auto a = makeZeros();
    Add(a, a, a[4], 4);
  });
  // CHECK: misaligned address: {{.*}} DataCopyPad: misaligned: the address in global memory
  expect("misaligned address", [](const Test &t) {
    load(makeLocal(),
         viewGlobal<float>(reinterpret_cast<char *>(t.x.address) + 2), 1);
  });
  // CHECK: misaligned row: {{.*}} DataCopyPad: misaligned: blockLen is 6
  expect("misaligned row", [](const Test &t) {
    DataCopyPad(makeLocal(), t.x, {1, 6, 0, 0, 0}, {});
  });
  // CHECK: misaligned loop: {{.*}} SetLoopModePara: misaligned: a stride in the unified buffer is 40
  expect("misaligned loop", [](const Test &t) {
    SetLoopModePara({2, 1, 40, 40, 0, 0}, DataCopyMVType::OUT_TO_UB);
  });
  // CHECK: misaligned offset: {{.*}} Gather: misaligned: an offset
  expect("misaligned offset", [](const Test &t) {
    auto offsets = makeLocal<uint32_t>();
    Duplicate(offsets, 2u, 8);
    Gather(makeLocal(), makeLocal(), offsets, 0, 8);
  });
  // CHECK: short compare: {{.*}} Compare: misaligned: the size of a source in bytes is 252
  expect("short compare", [](const Test &t) {
    auto a = makeZeros();
    Compare(makeLocal<uint8_t>(), a, a, CMPMODE::EQ, 63);
  });
}

static void testRangesAndTypes() {
  // CHECK: too many rows: {{.*}} DataCopyPad: out of range: blockCount is 4096
  expect("too many rows", [](const Test &t) {
    DataCopyPad(makeLocal(), t.x, {4096, 4, -4, 0, 0}, {});
  });
  // CHECK: negative store gap: {{.*}} DataCopyPad: out of range: the gap in global memory is -4
  expect("negative store gap", [](const Test &t) {
    DataCopyPad(t.y, makeZeros(), {2, 4, 0, -4, 0});
  });
  // CHECK: long padding: {{.*}} DataCopyPad: out of range: leftPadding is 9
  expect("long padding", [](const Test &t) {
    DataCopyPad(makeLocal(), t.x, {1, 4, 0, 0, 0}, {true, 9, 0, 0});
  });
  // CHECK: wide padding: {{.*}} DataCopyPad: out of range: 64-bit elements can be padded only with 0
  expect("wide padding", [](const Test &t) {
    DataCopyPad(makeLocal<int64_t>(), viewGlobal<int64_t>(t.x.address),
                {1, 8, 0, 0, 0}, {true, 0, 0, 1});
  });
  // CHECK: long stride: {{.*}} DataCopy (NDDMA): out of range: loopDstStride is 1048576
  expect("long stride", [](const Test &t) {
    NdDmaDci();
    DataCopy<float, 1>(makeLocal(), t.x, {{{1}, {1 << 20}, {1}}, 0});
  });
  // CHECK: far byte offset: {{.*}} Gather: out of range: an offset is 65536
  expect("far byte offset", [](const Test &t) {
    auto offsets = makeLocal<uint32_t>();
    Duplicate(offsets, 65536u, 8);
    Gather(makeLocal<int8_t>(), makeLocal<int8_t>(70000), offsets, 0, 8);
  });
  // CHECK: no elements: {{.*}} Duplicate: out of range: a vector call needs at least one
  expect("no elements", [](const Test &t) { Duplicate(makeLocal(), 0.f, 0); });
  // CHECK: unlisted cast: {{.*}} Cast: unsupported type
  expect("unlisted cast", [](const Test &t) {
    Cast(makeLocal<int8_t>(), makeZeros(), RoundMode::CAST_RINT, 8);
  });
}

static void testOverlap() {
  // CHECK: overlapping loads: {{.*}} DataCopyPad: overlapping writes: the copy writes a byte of the unified buffer twice
  expect("overlapping loads", [](const Test &t) {
    SetLoopModePara({2, 1, 0, 64, 0, 0}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad(makeLocal(), t.x, {2, 4, 0, 1, 0}, {});
  });
  // CHECK: interleaved loads: passed
  expect("interleaved loads", [](const Test &t) {
    SetLoopModePara({2, 1, 0, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad(makeLocal(), t.x, {2, 4, 0, 1, 0}, {});
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  });
  // CHECK: overlapping stores: {{.*}} DataCopyPad: overlapping writes: the copy writes a byte of global memory twice
  expect("overlapping stores", [](const Test &t) {
    SetLoopModePara({2, 1, 0, 16, 0, 0}, DataCopyMVType::UB_TO_OUT);
    DataCopyPad(t.y, makeZeros(), {2, 4, 0, 12, 0});
  });
  // CHECK: overlapping dimensions: {{.*}} DataCopy (NDDMA): overlapping writes: a loopDstStride of 3
  expect("overlapping dimensions", [](const Test &t) {
    NdDmaDci();
    DataCopy<float, 2>(makeLocal(), t.x, {{{1, 4}, {1, 3}, {4, 2}}, 0});
  });
  // CHECK: two cores: {{.*}} core 1: DataCopyPad: overlapping writes: another core
  expect(
      "two cores",
      [](const Test &t) { store(t.y[GetBlockIdx() * 3], makeZeros(), 4); }, 2);
  // CHECK: two launches: passed
  expect(
      "two launches",
      [](const Test &t) {
        store(t.y[(GetBlockIdx() ^ t.launch) * 3], makeZeros(), 3);
      },
      2, 2);
  // CHECK: shared cache line: {{.*}} core 1: SetValue: overlapping writes: another core writes the same 64-byte
  expect(
      "shared cache line",
      [](const Test &t) {
        viewGlobal<float>(t.y.address).SetValue(GetBlockIdx(), 1);
      },
      2);
  // CHECK: shifted operand: {{.*}} Add: overlapping operands: a source must be the same as or apart
  expect("shifted operand", [](const Test &t) {
    auto a = makeZeros();
    Add(a[8], a, a, 16);
  });
  // CHECK: tanh in place: {{.*}} Tanh: overlapping operands: a source must be apart
  expect("tanh in place", [](const Test &t) {
    auto a = makeZeros();
    Tanh(a, a, 16);
  });
}

static void testPoison() {
  // CHECK: fresh buffer: {{.*}} DataCopyPad: poison reaches global memory: byte 0
  expect("fresh buffer", [](const Test &t) { storeResult(t, makeLocal(), 1); });
  // CHECK: reused buffer: {{.*}} DataCopyPad: poison reaches global memory: byte 0
  expect("reused buffer", [](const Test &t) {
    TQue<TPosition::VECOUT, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    auto a = queue.AllocTensor<float>();
    Duplicate(a, 0.f, 8);
    queue.FreeTensor(a);
    storeResult(t, queue.AllocTensor<float>(), 1);
  });
  // CHECK: padding computed on: {{.*}} DataCopyPad: poison reaches global memory: byte 12
  expect("padding computed on", [](const Test &t) {
    auto a = loadThree(t);
    Exp(a, a, 8);
    storeResult(t, a, 4);
  });
  // CHECK: padding left behind: passed
  expect("padding left behind", [](const Test &t) {
    auto a = loadThree(t);
    Exp(a, a, 8);
    storeResult(t, a, 3);
  });
  // CHECK: padding reduced: {{.*}} DataCopyPad: poison reaches global memory: byte 0
  expect("padding reduced", [](const Test &t) {
    auto a = loadThree(t), sum = makeLocal();
    ReduceSum(sum, a, makeLocal(), 4);
    storeResult(t, sum, 1);
  });
  // CHECK: padding cast: {{.*}} DataCopyPad: poison reaches global memory: byte 6
  expect("padding cast", [](const Test &t) {
    auto a = loadThree(t);
    auto b = makeLocal<half>();
    Cast(b, a, RoundMode::CAST_RINT, 8);
    storeResult(t, b.ReinterpretCast<float>(), 2);
  });
  // CHECK: padding not selected: passed
  expect("padding not selected", [](const Test &t) {
    auto a = loadThree(t);
    auto mask = makeLocal<uint8_t>();
    Duplicate(mask, uint8_t(0b0111), 1);
    Select(a, mask, a, 0.f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
    storeResult(t, a, 8);
  });
  // CHECK: padding selected: {{.*}} DataCopyPad: poison reaches global memory: byte 20
  expect("padding selected", [](const Test &t) {
    auto a = loadThree(t);
    auto mask = makeLocal<uint8_t>();
    Duplicate(mask, uint8_t(0b100111), 1);
    Select(a, mask, a, 0.f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);
    storeResult(t, a, 8);
  });
  // CHECK: padding compared: {{.*}} DataCopyPad: poison reaches global memory: byte 12
  expect("padding compared", [](const Test &t) {
    auto a = makeZeros();
    auto mask = makeLocal<uint8_t>();
    Compares(mask, loadThree(t), 0.f, CMPMODE::LT, 64);
    Not(mask, mask, 8);
    synchronize<HardEvent::MTE3_V>();
    Select(a, mask, a, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, 8);
    storeResult(t, a, 8);
  });
  // CHECK: padding gathered: {{.*}} DataCopyPad: poison reaches global memory: byte 8
  expect("padding gathered", [](const Test &t) {
    auto a = makeLocal();
    auto offsets = makeLocal<int32_t>();
    CreateVecIndex(offsets, 0, 8);
    Muls(offsets, offsets, 8, 8);
    Gather(a, loadThree(t), offsets.ReinterpretCast<uint32_t>(), 0, 4);
    storeResult(t, a, 4);
  });
  // CHECK: poisoned offset: {{.*}} Gather: poison: offset 0 is undefined
  expect("poisoned offset", [](const Test &t) {
    Gather(makeLocal(), makeZeros(), makeLocal<uint32_t>(), 0, 8);
  });
  // CHECK: division by zero: {{.*}} DataCopyPad: poison reaches global memory: byte 4
  expect("division by zero", [](const Test &t) {
    auto a = makeLocal<int32_t>(), b = makeLocal<int32_t>();
    Duplicate(a, INT32_MIN, 8);
    CreateVecIndex(b, -1, 2);
    Div(a, a, b, 8);
    storeResult(t, a.ReinterpretCast<float>(), 8);
  });
  // CHECK: reused source: {{.*}} DataCopyPad: poison reaches global memory: byte 0
  expect("reused source", [](const Test &t) {
    auto a = makeZeros();
    const uint32_t shape[] = {2, 8};
    ReduceSum<float, Pattern::Reduce::AR, true>(makeLocal(), a, shape, true);
    storeResult(t, a, 1);
  });
  // CHECK: unwritten workspace: {{.*}} DataCopyPad: poison reaches global memory: byte 0
  expect("unwritten workspace", [](const Test &t) {
    auto a = makeLocal();
    load(a, t.workspace, 1);
    storeResult(t, a, 1);
  });
  // CHECK: poisoned scalar: {{.*}} GetValue: poison: the element at byte 4
  expect("poisoned scalar", [](const Test &t) { makeLocal().GetValue(1); });
}

static void testCapacity() {
  // CHECK: all the buffer: passed
  expect("all the buffer", [](const Test &t) { makeLocal(253952); });
  // CHECK: too much buffer: {{.*}} InitBuffer: too much unified buffer: 253984 bytes
  expect("too much buffer", [](const Test &t) {
    makeLocal(253952);
    makeLocal(1);
  });
  // CHECK: too many buffers: {{.*}} InitBuffer: too many buffers
  expect("too many buffers", [](const Test &t) {
    for (int i = 0; i < 65; ++i)
      makeLocal(32);
  });
  // CHECK: no room for a temporary: {{.*}} ReduceSum: too much unified buffer: its temporary needs 64
  expect("no room for a temporary", [](const Test &t) {
    const uint32_t shape[] = {2, 8};
    ReduceSum<float, Pattern::Reduce::AR>(makeLocal(32), makeLocal(253920),
                                          shape, true);
  });
}

static void testQueuesAndFlags() {
  // CHECK: no InitBuffer: {{.*}} AllocTensor: queue misuse: the queue has had no InitBuffer
  expect("no InitBuffer", [](const Test &t) {
    TQue<TPosition::VECIN, 1>().AllocTensor<float>();
  });
  // CHECK: none free: {{.*}} AllocTensor: queue misuse: none of
  expect("none free", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    queue.AllocTensor<float>();
    queue.AllocTensor<float>();
  });
  // CHECK: empty queue: {{.*}} DeQue: queue misuse: the queue is empty
  expect("empty queue", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    queue.DeQue<float>();
  });
  // CHECK: full queue: {{.*}} EnQue: queue misuse: the queue is full
  expect("full queue", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 2, 256);
    queue.EnQue(queue.AllocTensor<float>());
    queue.EnQue(queue.AllocTensor<float>());
  });
  // CHECK: foreign tensor: {{.*}} EnQue: queue misuse: the tensor is not from this queue
  expect("foreign tensor", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    queue.EnQue(makeLocal());
  });
  // CHECK: use after free: {{.*}} Duplicate: queue misuse: the destination is used after FreeTensor
  expect("use after free", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    auto a = queue.AllocTensor<float>();
    queue.FreeTensor(a);
    Duplicate(a, 0.f, 8);
  });
  // CHECK: left in a queue: {{.*}} the end of the kernel: queue misuse: an EnQue has no DeQue
  expect("left in a queue", [](const Test &t) {
    TQue<TPosition::VECIN, 1> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 256);
    queue.EnQue(queue.AllocTensor<float>());
  });
  // CHECK: set twice: {{.*}} SetFlag: flag misuse: V_S 0 is set twice
  expect("set twice", [](const Test &t) {
    SetFlag<HardEvent::V_S>(0);
    SetFlag<HardEvent::V_S>(0);
  });
  // CHECK: never set: {{.*}} WaitFlag: flag misuse: V_S 1 is not set
  expect("never set", [](const Test &t) {
    SetFlag<HardEvent::V_S>(0);
    WaitFlag<HardEvent::V_S>(1);
  });
  // CHECK: never awaited: {{.*}} the end of the kernel: flag misuse: V_S 0 is set, but
  expect("never awaited", [](const Test &t) { SetFlag<HardEvent::V_S>(0); });
  // CHECK: reserved id: {{.*}} SetFlag: out of range: the event id is 6
  expect("reserved id", [](const Test &t) { SetFlag<HardEvent::V_S>(6); });
}

static void testStateThatStays() {
  // CHECK: loop mode left set: {{.*}} the end of the kernel: loop mode is left set: it needs ResetLoopModePara(UB_TO_OUT)
  expect("loop mode left set", [](const Test &t) {
    SetLoopModePara({1, 1, 0, 0, 0, 0}, DataCopyMVType::UB_TO_OUT);
  });
  // CHECK: no NdDmaDci: {{.*}} DataCopy (NDDMA): stale cache: a kernel's first NDDMA
  expect("no NdDmaDci", [](const Test &t) {
    DataCopy<float, 1>(makeLocal(), t.x, {{{1}, {1}, {8}}, 0});
  });
  // CHECK: early NdDmaDci: {{.*}} DataCopy (NDDMA): stale cache: it reads what was written after the last NdDmaDci
  expect("early NdDmaDci", [](const Test &t) {
    NdDmaDci();
    store(t.y, makeZeros(), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy<float, 1>(makeLocal(), t.y, {{{2}, {1}, {4}}, 0});
  });
  // CHECK: timely NdDmaDci: passed
  expect("timely NdDmaDci", [](const Test &t) {
    store(t.y, makeZeros(), 8);
    PipeBarrier<PIPE_ALL>();
    NdDmaDci();
    DataCopy<float, 1>(makeLocal(), t.y, {{{2}, {1}, {4}}, 0});
  });
  // CHECK: dirty data cache: {{.*}} DataCopyPad: stale cache: a copy and a scalar access
  expect("dirty data cache", [](const Test &t) {
    viewGlobal<float>(t.y.address).SetValue(0, 1);
    load(makeLocal(), t.y, 1);
  });
}

static void testSynchronisation() {
  // CHECK: no MTE2_V: {{.*}} Abs: missing synchronisation: V reads {{.*}} MTE2_V
  expect("no MTE2_V", [](const Test &t) {
    auto a = makeLocal();
    load(a, t.x, 8);
    Abs(makeLocal(), a, 8);
  });
  // CHECK: early MTE2_V: {{.*}} Abs: missing synchronisation: V reads {{.*}} MTE2_V
  expect("early MTE2_V", [](const Test &t) {
    auto a = makeLocal();
    SetFlag<HardEvent::MTE2_V>(0);
    load(a, t.x, 8);
    WaitFlag<HardEvent::MTE2_V>(0);
    Abs(makeLocal(), a, 8);
  });
  // CHECK: no V_MTE3: {{.*}} DataCopyPad: missing synchronisation: MTE3 reads {{.*}} V_MTE3
  expect("no V_MTE3", [](const Test &t) {
    auto a = makeLocal();
    Duplicate(a, 0.f, 8);
    store(t.y, a, 8);
  });
  // CHECK: no V_MTE2: {{.*}} DataCopyPad: missing synchronisation: MTE2 writes {{.*}} V_MTE2
  expect("no V_MTE2", [](const Test &t) {
    auto a = loadThree(t);
    Abs(makeLocal(), a, 8);
    load(a, t.x, 8);
  });
  // CHECK: no MTE3_V: {{.*}} Duplicate: missing synchronisation: V writes {{.*}} MTE3_V
  expect("no MTE3_V", [](const Test &t) {
    auto a = makeZeros();
    store(t.y, a, 8);
    Duplicate(a, 1.f, 8);
  });
  // CHECK: no MTE2_MTE3: {{.*}} DataCopyPad: missing synchronisation: MTE3 reads {{.*}} MTE2_MTE3
  expect("no MTE2_MTE3", [](const Test &t) {
    auto a = makeLocal();
    load(a, t.x, 8);
    store(t.y, a, 8);
  });
  // CHECK: no V_S: {{.*}} GetValue: missing synchronisation: S reads {{.*}} V_S
  expect("no V_S", [](const Test &t) { makeZeros().GetValue(0); });
  // CHECK: no S_V: {{.*}} Abs: missing synchronisation: V reads {{.*}} S_V
  expect("no S_V", [](const Test &t) {
    auto a = makeLocal();
    a.SetValue(0, 1);
    Abs(a, a, 1);
  });
  // CHECK: through another pipe: passed
  expect("through another pipe", [](const Test &t) {
    auto a = loadThree(t);
    synchronize<HardEvent::V_MTE3>();
    store(t.y, a, 3);
  });
  // CHECK: two loads: {{.*}} DataCopyPad: missing synchronisation: two MTE2 copies
  expect("two loads", [](const Test &t) {
    auto a = makeLocal();
    load(a, t.x, 8);
    load(a, t.x, 8);
  });
  // CHECK: two stores: {{.*}} DataCopyPad: missing synchronisation: two MTE3 copies
  expect("two stores", [](const Test &t) {
    auto a = makeZeros();
    store(t.y, a, 8);
    store(t.y[7], a, 8);
  });
  // CHECK: barriers: passed
  expect("barriers", [](const Test &t) {
    auto a = makeLocal();
    load(a, t.x, 8);
    PipeBarrier<PIPE_MTE2>();
    load(a, t.x, 8);
    synchronize<HardEvent::MTE2_MTE3>();
    store(t.y, a, 8);
    PipeBarrier<PIPE_MTE3>();
    store(t.y, a, 8);
  });
  // CHECK: load after store: {{.*}} DataCopyPad: missing synchronisation: MTE3 may still be writing {{.*}} MTE3_MTE2
  expect("load after store", [](const Test &t) {
    store(t.y, makeZeros(), 8);
    load(makeLocal(), t.y, 8);
  });
  // CHECK: another core's result: {{.*}} core 1: DataCopyPad: missing synchronisation: it reads global memory that another core
  expect(
      "another core's result",
      [](const Test &t) {
        if (GetBlockIdx() == 0)
          store(t.y, makeZeros(), 8);
        else
          load(makeLocal(), t.y, 8);
      },
      2);
  // CHECK: an earlier launch's result: passed
  expect(
      "an earlier launch's result",
      [](const Test &t) {
        if (t.launch == 0)
          return store(t.workspace, makeZeros(), 8);
        auto a = makeLocal();
        load(a, t.workspace, 8);
        storeResult(t, a, 8);
      },
      1, 2);
}

static void testLaunches() {
  // CHECK: no cores: passed
  expect("no cores", [](const Test &t) { puts("ran"); }, 0);
  // CHECK: nothing after an error: {{.*}} core 0: GetValue: poison
  expect(
      "nothing after an error",
      [](const Test &t) {
        if (t.launch > 0 || GetBlockIdx() > 0)
          puts("ran");
        makeLocal().GetValue(0);
      },
      2, 2);
}

void runRules() {
  testBounds();
  testAlignment();
  testRangesAndTypes();
  testOverlap();
  testPoison();
  testCapacity();
  testQueuesAndFlags();
  testStateThatStays();
  testSynchronisation();
  testLaunches();
}
