//===- Symbols.cpp - C names for functions --------------------------------===//

#include "Program.h"

#include "Target/Library.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using namespace mlir::sched;

/// Lower-case words that C, C++ or their standard headers keep for themselves
/// and that are no symbol of libc.
constexpr StringLiteral kKeywords =
    "alignas alignof alloca and and_eq asm assert atexit auto bitand bitor "
    "bool break case catch char class co_await co_return co_yield compl "
    "complex concept const const_cast consteval constexpr constinit continue "
    "decltype default defined delete do double dynamic_cast else enum errno "
    "explicit export extern false float for fpclassify friend goto if "
    "imaginary inline int isfinite isgreater isless isnormal isunordered linux "
    "long main mutable namespace new noexcept noreturn not not_eq nullptr "
    "offsetof operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signbit signed sizeof "
    "static static_assert static_cast std struct switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual "
    "union unix unreachable unsigned using va_arg va_copy va_end va_list "
    "va_start virtual void volatile while xor xor_eq";

/// The prefixes of the compiler, the runtime, DLPack and OpenMP.
constexpr StringLiteral kPrefixes[] = {"_",   "sched_", "Sched", "DL",
                                       "kDL", "GOMP_",  "omp_"};

static bool isReserved(StringRef symbol) {
  // Exporting a name of libc's would replace it for the whole process. Looking
  // in libm also looks in libc.
  static llvm::sys::DynamicLibrary libm =
      llvm::sys::DynamicLibrary::getPermanentLibrary("libm.so.6");
  bool looksLikeMacro = llvm::none_of(symbol, llvm::isLower);
  return looksLikeMacro || llvm::isDigit(symbol.front()) ||
         symbol.ends_with("_t") ||
         llvm::any_of(
             kPrefixes,
             [&](StringRef each) { return symbol.starts_with(each); }) ||
         llvm::is_contained(llvm::split(kKeywords, ' '), symbol) ||
         libm.getAddressOfSymbol(symbol.str().c_str());
}

static std::string toIdentifier(StringRef name) {
  std::string symbol;
  for (char c : name)
    symbol += llvm::isAlnum(c) ? c : '_';
  return isReserved(symbol) ? "fn_" + symbol : symbol;
}

SmallVector<std::string> sched::chooseSymbols(ArrayRef<StringRef> names,
                                              ArrayRef<StringRef> taken) {
  llvm::StringSet<> used(llvm::from_range, taken);
  auto claim = [&](const std::string &symbol) {
    for (StringRef suffix : kEntrySuffixes)
      if (used.contains(symbol + suffix.str()))
        return false;
    for (StringRef suffix : kEntrySuffixes)
      used.insert(symbol + suffix.str());
    return true;
  };

  // Names that need no change choose first.
  SmallVector<std::string> symbols(names.size());
  for (auto [name, symbol] : llvm::zip_equal(names, symbols))
    if (toIdentifier(name) == name && claim(name.str()))
      symbol = name;
  for (auto [name, symbol] : llvm::zip_equal(names, symbols)) {
    if (!symbol.empty())
      continue;
    std::string base = toIdentifier(name);
    symbol = base;
    for (int number = 2; !claim(symbol); ++number)
      symbol = toIdentifier(base + "_" + std::to_string(number));
  }
  return symbols;
}
