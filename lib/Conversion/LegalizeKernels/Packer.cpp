//===- Packer.cpp - Between lanes and the words that hold them ------------===//

#include "Packer.h"

using namespace mlir;
using namespace mlir::sched;

Expr Packer::toBits(Value scalar) { return Expr(b, scalar).bits(); }

Value Packer::join(ValueRange lanes, Type bits) {
  Value source = origins.lookup(lanes.front()).first;
  unsigned width = lanes.front().getType().getIntOrFloatBitWidth();
  if (source && source.getType() == bits &&
      lanes.size() * width == bits.getIntOrFloatBitWidth() &&
      llvm::all_of(llvm::enumerate(lanes), [&](auto lane) {
        return origins.lookup(lane.value()) ==
               std::pair(source, static_cast<unsigned>(lane.index()));
      }))
    return source;
  Expr word = toBits(lanes.front()).cast<arith::ExtUIOp>(bits);
  for (unsigned place : llvm::seq<unsigned>(1, lanes.size()))
    word = word |
           (toBits(lanes[place]).cast<arith::ExtUIOp>(bits) << place * width);
  return word;
}

Parts Packer::regroup(ValueRange scalars, Type type) {
  unsigned from = scalars.front().getType().getIntOrFloatBitWidth();
  unsigned to = type.getIntOrFloatBitWidth();
  Type bits = b.getIntegerType(to);
  Parts result;
  if (from <= to) {
    for (size_t first = 0; first < scalars.size(); first += to / from) {
      ValueRange lanes = scalars.slice(
          first, std::min<size_t>(to / from, scalars.size() - first));
      Expr word(b, from == to ? lanes.front() : join(lanes, bits));
      result.push_back(word.cast<arith::BitcastOp>(type));
    }
    return result;
  }
  for (Value scalar : scalars) {
    Expr word = toBits(scalar);
    for (unsigned place : llvm::seq(from / to)) {
      result.push_back(expand::shiftRightUnsigned(word, place * to)
                           .cast<arith::TruncIOp>(bits)
                           .cast<arith::BitcastOp>(type));
      // Folding may return a value that is older than the word.
      if (Operation *cut = result.back().getDefiningOp();
          cut && cut->use_empty())
        origins[result.back()] = {word, place};
    }
  }
  return result;
}
