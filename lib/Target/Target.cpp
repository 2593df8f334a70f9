//===- Target.cpp - Hardware descriptions ---------------------------------===//

#include "Target/Target.h"

#include "Dialect/NDDMA/Limits.h"
#include "Target/TargetMachine.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::sched;

namespace {

constexpr int64_t kKiB = int64_t{1} << 10;
constexpr int64_t kMiB = int64_t{1} << 20;

/// The overrides of a preset, by key.
using Overrides = llvm::StringMap<StringRef>;

/// A numeric field of `Target` and the values that an override may give it.
struct Field {
  StringLiteral key;
  int64_t Target::*member;
  int64_t min;
  int64_t max;
  bool isPowerOfTwo = false;
};

/// An NVIDIA architecture, with the sizes of its best-known device.
struct CUDAChip {
  StringLiteral name;
  /// The PTX version, which sets the oldest driver that can load the code.
  StringLiteral features;
  int64_t cores;
  int64_t workgroupBytes;
  int64_t sharedCacheBytes;
  int64_t maxClusterBlocks;
};

constexpr CUDAChip kCUDAChips[] = {
    {"sm_75", "+ptx80", 40, 64 * kKiB, 4 * kMiB, 1},      // T4
    {"sm_80", "+ptx80", 108, 163 * kKiB, 40 * kMiB, 1},   // A100
    {"sm_86", "+ptx80", 84, 99 * kKiB, 6 * kMiB, 1},      // A40
    {"sm_89", "+ptx80", 142, 99 * kKiB, 96 * kMiB, 1},    // L40
    {"sm_90", "+ptx81", 132, 227 * kKiB, 50 * kMiB, 8},   // H100
    {"sm_100", "+ptx86", 148, 227 * kKiB, 126 * kMiB, 8}, // B200
    {"sm_120", "+ptx87", 170, 99 * kKiB, 96 * kMiB, 8},   // RTX 5090
};

/// A family of Vulkan and OpenCL devices, with what all its recent members
/// have.
struct KhronosChip {
  StringLiteral name;
  int64_t cores;
  int64_t subgroupSize;
  int64_t maxThreads;
  int64_t workgroupBytes;
  int64_t sharedCacheBytes;
  bool isMobile;
  bool hasFloat16;
  bool hasFMA;
};

constexpr KhronosChip kKhronosChips[] = {
    {"generic", 16, 32, 256, 32 * kKiB, 4 * kMiB, false, false, false},
    {"adreno", 6, 64, 256, 32 * kKiB, 1 * kMiB, true, false, false},
    {"mali", 10, 16, 256, 32 * kKiB, 1 * kMiB, true, true, true},
    {"nvidia", 132, 32, 1024, 48 * kKiB, 50 * kMiB, false, true, true}, // H100
};

/// A capability of `Target` that an override may turn on or off.
struct Flag {
  StringLiteral key;
  bool Target::*member;
};

constexpr Field kSharedCacheField = {
    "shared-cache-bytes", &Target::sharedCacheBytes, kKiB, 4096 * kMiB};

} // namespace

/// Applies the numeric overrides. Any other key must be one of `textKeys`.
static LogicalResult applyOverrides(Target &target, const Overrides &overrides,
                                    ArrayRef<StringRef> textKeys,
                                    ArrayRef<Field> fields, Location loc) {
  for (const auto &[key, text] : overrides) {
    if (llvm::is_contained(textKeys, key))
      continue;
    const Field *field = llvm::find_if(
        fields, [key = key](const Field &each) { return each.key == key; });
    if (field == fields.end())
      return emitError(loc)
             << "unknown target key '" << key << "'; the keys are "
             << llvm::join(textKeys, ", ") << (textKeys.empty() ? "" : ", ")
             << llvm::join(llvm::map_range(fields, std::mem_fn(&Field::key)),
                           ", ");
    int64_t value = 0;
    if (text.getAsInteger(10, value) || value < field->min ||
        value > field->max ||
        (field->isPowerOfTwo && !llvm::isPowerOf2_64(value)))
      return emitError(loc)
             << "target key '" << key << "' must be "
             << (field->isPowerOfTwo ? "a power of two" : "an integer")
             << " from " << field->min << " to " << field->max << ", not '"
             << text << "'";
    target.*field->member = value;
  }
  return success();
}

/// Applies the overrides of `flags`, and adds their keys to `textKeys`.
static LogicalResult applyFlags(Target &target, const Overrides &overrides,
                                ArrayRef<Flag> flags,
                                SmallVectorImpl<StringRef> &textKeys,
                                Location loc) {
  for (const Flag &flag : flags) {
    textKeys.push_back(flag.key);
    StringRef text = overrides.lookup(flag.key);
    if (text == "0" || text == "1")
      target.*flag.member = text == "1";
    else if (!text.empty())
      return emitError(loc) << "target key '" << flag.key
                            << "' must be 0 or 1, not '" << text << "'";
  }
  return success();
}

static InFlightDiagnostic emitUnknownChip(Location loc, StringRef chip,
                                          ArrayRef<StringRef> chips) {
  return emitError(loc) << "unknown chip '" << chip << "'; the chips are "
                        << llvm::join(chips, ", ");
}

/// Returns the host's features, in a fixed order. They can be fewer than its
/// chip implies, as in a virtual machine.
static SmallVector<std::string> getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &[name, isEnabled] : llvm::sys::getHostCPUFeatures())
    features.push_back((isEnabled ? "+" : "-") + name.str());
  llvm::sort(features);
  return features;
}

static FailureOr<Target> parseCPU(const Overrides &overrides, Location loc) {
  llvm::Triple host(llvm::sys::getProcessTriple());
  llvm::Triple triple(llvm::Triple::normalize(
      overrides.contains("triple") ? overrides.at("triple") : host.str()));
  bool isX86 = triple.getArch() == llvm::Triple::x86_64;
  const llvm::Target *backend = lookupBackend(triple);
  if (!backend || !(isX86 || triple.getArch() == llvm::Triple::aarch64) ||
      !triple.isOSLinux() || triple.isX32())
    return emitError(loc) << "unsupported triple '" << triple.str()
                          << "'; the triples are x86_64-linux-gnu, "
                             "aarch64-linux-gnu";

  Target target;
  target.triple = triple.str();
  SmallVector<std::string> features;
  if (overrides.contains("chip")) {
    target.chip = overrides.at("chip");
  } else if (triple.getArch() == host.getArch()) {
    target.chip = llvm::sys::getHostCPUName();
    features = getHostFeatures();
  } else {
    target.chip = isX86 ? "x86-64" : "generic";
  }

  // LLVM only warns about names that it does not know, so they are checked
  // against its tables first.
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      backend->createMCSubtargetInfo(triple, "", ""));
  SmallVector<StringRef> chips;
  if (overrides.contains("chip")) {
    for (const auto &chip : subtarget->getAllProcessorDescriptions()) {
      subtarget->setDefaultFeatures(chip.Key, chip.Key, "");
      if (!isX86 || subtarget->checkFeatures("+64bit"))
        chips.push_back(chip.Key);
    }
    if (!llvm::is_contained(chips, target.chip))
      return emitUnknownChip(loc, target.chip, chips);
  }
  if (overrides.contains("features")) {
    auto known = llvm::map_to_vector(
        subtarget->getAllProcessorFeatures(),
        [](const auto &feature) { return StringRef(feature.Key); });
    for (StringRef feature : llvm::split(overrides.at("features"), ',')) {
      if (!(feature.starts_with("+") || feature.starts_with("-")) ||
          !llvm::is_contained(known, feature.drop_front()))
        return emitError(loc)
               << "unknown feature '" << feature
               << "'; write + or - before one of " << llvm::join(known, ", ");
      features.push_back(feature.str());
    }
  }
  target.features = llvm::join(features, ",");

  subtarget->setDefaultFeatures(target.chip, target.chip, target.features);
  StringRef baseline = isX86 ? "+64bit,+sse2" : "+neon";
  if (!subtarget->checkFeatures(baseline))
    return emitError(loc) << "the target needs the features " << baseline;
  if (!isX86) {
    target.vectorRegisters = 32;
  } else if (subtarget->checkFeatures("+avx512f")) {
    target.vectorBytes = 64;
    target.vectorRegisters = 32;
  } else if (subtarget->checkFeatures("+avx")) {
    target.vectorBytes = 32;
  }

  const Field fields[] = {
      {"vector-bytes", &Target::vectorBytes, 16, 64, /*isPowerOfTwo=*/true},
      {"vector-registers", &Target::vectorRegisters, 8, 64},
      {"l1-bytes", &Target::l1Bytes, kKiB, 16 * kMiB},
      {"l2-bytes", &Target::l2Bytes, kKiB, 256 * kMiB},
      kSharedCacheField};
  if (failed(applyOverrides(target, overrides, {"triple", "chip", "features"},
                            fields, loc)))
    return failure();
  return target;
}

/// Returns the chip that `overrides` name, or else `name`; null after an error.
template <typename Chip>
static const Chip *findChip(ArrayRef<Chip> chips, const Overrides &overrides,
                            StringRef name, Location loc) {
  if (overrides.contains("chip"))
    name = overrides.at("chip");
  for (const Chip &chip : chips)
    if (chip.name == name)
      return &chip;
  emitUnknownChip(loc, name, llvm::map_to_vector(chips, [](const Chip &chip) {
                    return StringRef(chip.name);
                  }));
  return nullptr;
}

static FailureOr<Target> parseCUDA(const Overrides &overrides, Location loc) {
  const auto *chip = findChip<CUDAChip>(kCUDAChips, overrides, "sm_90", loc);
  if (!chip)
    return failure();

  Target target;
  target.kind = Target::Kind::CUDA;
  target.triple = "nvptx64-nvidia-cuda";
  target.chip = chip->name;
  target.features = chip->features;
  target.sharedCacheBytes = chip->sharedCacheBytes;
  target.cores = chip->cores;
  target.subgroupSize = 32;
  target.hasShuffles = true;
  target.hasDeviceFences = true;
  target.maxThreads = 1024;
  target.workgroupBytes = chip->workgroupBytes;
  target.maxClusterBlocks = chip->maxClusterBlocks;
  // This came with clusters, in sm_90.
  target.overlapsLaunches = chip->maxClusterBlocks > 1;
  SmallVector<StringRef> textKeys = {"chip"};
  if (target.overlapsLaunches &&
      failed(applyFlags(target, overrides,
                        {{"overlap-launches", &Target::overlapsLaunches}},
                        textKeys, loc)))
    return failure();

  // An override may lower a limit of the chip, but not raise it.
  const Field fields[] = {
      {"vector-bytes", &Target::vectorBytes, 4, 16, /*isPowerOfTwo=*/true},
      kSharedCacheField,
      {"cores", &Target::cores, 1, 4096},
      {"subgroup-size", &Target::subgroupSize, 32, 32},
      {"max-threads", &Target::maxThreads, 32, target.maxThreads, true},
      {"workgroup-bytes", &Target::workgroupBytes, kKiB, chip->workgroupBytes},
      {"max-cluster-blocks", &Target::maxClusterBlocks, 1,
       chip->maxClusterBlocks, true}};
  if (failed(applyOverrides(target, overrides, textKeys, fields, loc)))
    return failure();
  return target;
}

static FailureOr<Target> parseAscend(const Overrides &overrides, Location loc) {
  Target target;
  target.kind = Target::Kind::Ascend;
  target.chip = "950";
  target.vectorBytes = nddma::kBlockBytes;
  target.cores = 64;
  target.workgroupBytes = nddma::kUnifiedBufferBytes;

  const Field fields[] = {{"cores", &Target::cores, 1, 4096},
                          {"workgroup-bytes", &Target::workgroupBytes, kKiB,
                           nddma::kUnifiedBufferBytes}};
  if (failed(applyOverrides(target, overrides, {}, fields, loc)))
    return failure();
  return target;
}

static SmallVector<Flag> getKhronosFlags(const Target &target) {
  SmallVector<Flag> flags = {{"shuffles", &Target::hasShuffles},
                             {"device-fences", &Target::hasDeviceFences},
                             {"fma", &Target::hasFMA},
                             {"float64", &Target::hasFloat64}};
  if (target.kind == Target::Kind::OpenCL)
    flags.push_back({"inline-ptx", &Target::hasInlinePTX});
  else
    flags.push_back({"float16", &Target::hasFloat16});
  if (target.isVulkan())
    flags.append({{"int64", &Target::hasInt64},
                  {"narrow-storage", &Target::hasNarrowStorage}});
  return flags;
}

static FailureOr<Target>
parseKhronos(Target::Kind kind, const Overrides &overrides, Location loc) {
  const auto *chip =
      findChip<KhronosChip>(kKhronosChips, overrides, "generic", loc);
  if (!chip)
    return failure();

  Target target;
  target.kind = kind;
  target.chip = chip->name;
  target.cores = chip->cores;
  target.subgroupSize = chip->subgroupSize;
  target.maxThreads = chip->maxThreads;
  target.workgroupBytes = chip->workgroupBytes;
  target.sharedCacheBytes = chip->sharedCacheBytes;
  target.hasFMA = chip->hasFMA;
  target.hasFloat64 = !chip->isMobile;
  // OpenCL C can always convert f16, and OpenCL always has 8 to 64 bits.
  bool isSource = kind == Target::Kind::OpenCL;
  target.hasFloat16 = chip->hasFloat16 || isSource;
  target.hasInt64 = target.hasNarrowStorage =
      target.isOpenCL() || !chip->isMobile;
  // OpenCL 1.2 has neither subgroups nor an order between workgroups.
  target.hasInlinePTX = isSource && chip->name == "nvidia" &&
                        overrides.lookup("inline-ptx") != "0";
  target.hasShuffles = target.hasDeviceFences =
      target.isVulkan() || target.hasInlinePTX;

  SmallVector<StringRef> textKeys = {"chip"};
  if (failed(applyFlags(target, overrides, getKhronosFlags(target), textKeys,
                        loc)))
    return failure();
  // The bits of an f64 are an i64.
  target.hasFloat64 &= target.hasInt64;

  const Field fields[] = {
      {"vector-bytes", &Target::vectorBytes, 4, 16, /*isPowerOfTwo=*/true},
      kSharedCacheField,
      {"cores", &Target::cores, 1, 4096},
      {"subgroup-size", &Target::subgroupSize, 4,
       target.hasInlinePTX ? 32 : 128, true},
      {"max-threads", &Target::maxThreads, 32, 1024, true},
      {"workgroup-bytes", &Target::workgroupBytes, kKiB, kMiB}};
  if (failed(applyOverrides(target, overrides, textKeys, fields, loc)))
    return failure();
  target.subgroupSize = std::min(target.subgroupSize, target.maxThreads);
  return target;
}

StringRef Target::getName() const {
  switch (kind) {
  case Kind::CPU:
    return "cpu";
  case Kind::CUDA:
    return "cuda";
  case Kind::Vulkan:
    return "vulkan";
  case Kind::OpenCL:
    return "opencl";
  case Kind::OpenCLSPIRV:
    return "opencl-spirv";
  case Kind::Ascend:
    return "ascend";
  }
  llvm_unreachable("unknown kind of target");
}

FailureOr<Target> Target::parse(StringRef spec, Location loc) {
  SmallVector<StringRef> parts;
  spec.split(parts, ':');
  StringRef preset = parts.front();
  constexpr Kind kKinds[] = {Kind::CPU,    Kind::CUDA,        Kind::Vulkan,
                             Kind::OpenCL, Kind::OpenCLSPIRV, Kind::Ascend};
  auto names = llvm::map_to_vector(kKinds, [](Kind kind) {
    Target target;
    target.kind = kind;
    return target.getName();
  });
  if (!llvm::is_contained(names, preset))
    return emitError(loc) << "unknown target '" << preset
                          << "'; the targets are " << llvm::join(names, ", ");
  Kind kind = kKinds[llvm::find(names, preset) - names.begin()];

  Overrides overrides;
  for (StringRef part : llvm::drop_begin(parts)) {
    auto [key, value] = part.split('=');
    if (value.empty())
      return emitError(loc) << "expected key=value in target '" << spec
                            << "', found '" << part << "'";
    if (!overrides.try_emplace(key, value).second)
      return emitError(loc) << "target key '" << key << "' is given twice";
  }
  if (kind == Kind::Ascend)
    return parseAscend(overrides, loc);
  if (kind == Kind::CPU)
    return parseCPU(overrides, loc);
  if (kind == Kind::CUDA)
    return parseCUDA(overrides, loc);
  return parseKhronos(kind, overrides, loc);
}
