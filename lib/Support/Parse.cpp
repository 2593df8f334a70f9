//===- Parse.cpp - Read IR that may nest too deeply -----------------------===//

#include "Support/Parse.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

static constexpr int64_t kMaxNesting = 256;

static LogicalResult refuseNesting(Location loc) {
  return emitError(loc) << "this is nested more than " << kMaxNesting
                        << " levels deep, which is the limit";
}

LogicalResult sched::checkNesting(llvm::MemoryBufferRef source,
                                  MLIRContext *context) {
  if (isBytecode(source))
    return success();
  StringRef text = source.getBuffer();
  int64_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    StringRef pair = text.substr(i, 2);
    if (pair == "//") {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (pair == "->" || pair == "<=" || pair == ">=") {
      ++i;
    } else if (text[i] == '"') {
      while (++i < text.size() && text[i] != '"')
        i += text[i] == '\\';
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max<int64_t>(depth - 1, 0);
    } else if (StringRef("([{<").contains(text[i]) && ++depth > kMaxNesting) {
      StringRef before = text.take_front(i);
      return refuseNesting(
          FileLineColLoc::get(context, source.getBufferIdentifier(),
                              before.count('\n') + 1, i - before.rfind('\n')));
    }
  }
  return success();
}

/// The regions of bytecode are read without recursion, so they are measured
/// afterwards.
static LogicalResult checkRegions(Operation *root) {
  SmallVector<std::pair<Operation *, int64_t>> pending = {{root, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > kMaxNesting)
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
  if (failed(checkNesting(*sources->getMemoryBuffer(sources->getMainFileID()),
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
