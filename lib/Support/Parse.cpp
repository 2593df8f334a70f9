//===- Parse.cpp - Read IR that could crash MLIR --------------------------===//

#include "Support/Parse.h"

#include "Support/Limits.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

static LogicalResult refuseNesting(Location loc) {
  return emitError(loc) << "this is nested more than " << sched::kMaxNesting
                        << " levels deep, which is the limit";
}

namespace {
/// Follows how deep text nests, without parsing it. Besides brackets, each
/// operator of an affine expression is a level, and so are an alias's levels.
class NestingScanner {
public:
  /// Takes a token from `text`, and returns the depth there.
  int64_t consume(StringRef &text);

private:
  int64_t consumeAlias(StringRef &text);

  int64_t brackets = 0, operators = 0;
  llvm::StringMap<int64_t> aliases;
  /// The depth of the alias whose definition is being read.
  int64_t *defined = nullptr;
};
} // namespace

int64_t NestingScanner::consumeAlias(StringRef &text) {
  StringRef name = text.take_front(text.find_first_of(" \t\r\n\"=,:()[]{}<>"));
  text = text.drop_front(name.size());
  if (brackets == 0 && text.ltrim().starts_with("="))
    defined = &aliases[name];
  return aliases.lookup(name);
}

int64_t NestingScanner::consume(StringRef &text) {
  auto consumeAny = [&](std::initializer_list<StringRef> tokens) {
    return llvm::any_of(
        tokens, [&](StringRef token) { return text.consume_front(token); });
  };
  char next = text.front();
  int64_t inner = 0;
  if (text.starts_with("//")) {
    text = text.substr(text.find_first_of("\r\n"));
  } else if (next == '#' || next == '!') {
    inner = consumeAlias(text);
  } else if (next == '"') {
    size_t end = 1;
    while (end < text.size() && text[end] != '"')
      end += text[end] == '\\' ? 2 : 1;
    text = text.substr(end + 1);
  } else if (llvm::isAlnum(next)) {
    StringRef word = text.take_while(llvm::isAlnum);
    operators += llvm::is_contained({"mod", "floordiv", "ceildiv"}, word);
    text = text.drop_front(word.size());
  } else if (!consumeAny({"->", "<=", ">="})) {
    text = text.drop_front();
    operators = StringRef(",:").contains(next)
                    ? 0
                    : operators + StringRef("+-*").contains(next);
    brackets += StringRef("([{<").contains(next);
    brackets -= brackets > 0 && StringRef(")]}>").contains(next);
    if (brackets == 0 && next == '\n')
      defined = nullptr;
    if (brackets == 0)
      operators = 0;
  }
  int64_t depth = brackets + operators + inner;
  if (defined)
    *defined = std::max(*defined, depth);
  return depth;
}

LogicalResult sched::checkText(llvm::MemoryBufferRef source,
                               MLIRContext *context) {
  if (isBytecode(source))
    return success();
  StringRef text = source.getBuffer();
  auto locate = [&](StringRef rest) {
    StringRef before = text.drop_back(rest.size());
    return FileLineColLoc::get(context, source.getBufferIdentifier(),
                               before.count('\n') + 1,
                               before.size() - before.rfind('\n'));
  };
  if (text.starts_with("\xEF\xBB\xBF"))
    return emitError(locate(text),
                     "MLIR text cannot start with a byte order mark");
  NestingScanner scanner;
  for (StringRef rest = text; !rest.empty();) {
    StringRef here = rest;
    if (here.starts_with("array<index"))
      return emitError(locate(here), "an array cannot hold 'index'; use i64");
    if (scanner.consume(rest) > kMaxNesting)
      return refuseNesting(locate(here));
  }
  return success();
}

/// The regions of bytecode are read without recursion, so they are measured
/// afterwards.
static LogicalResult checkRegions(Operation *root) {
  SmallVector<std::pair<Operation *, int64_t>> pending = {{root, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > sched::kMaxNesting)
      return refuseNesting(op->getLoc());
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        if (nested.getNumRegions() > 0)
          pending.emplace_back(&nested, depth + 1);
  }
  return success();
}

OwningOpRef<ModuleOp>
sched::parseModule(const std::shared_ptr<llvm::SourceMgr> &sources,
                   MLIRContext *context) {
  if (failed(checkText(*sources->getMemoryBuffer(sources->getMainFileID()),
                       context)))
    return nullptr;
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (module && failed(checkRegions(*module)))
    module.release(); // Freeing it would overflow the stack.
  if (!module || failed(verify(*module)))
    return nullptr;
  return module;
}
