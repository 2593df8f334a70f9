//===- Plan.cpp - Stages and their axes -----------------------------------===//

#include "Plan.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

Indices Stage::getVariables(ArrayRef<unsigned> positions) const {
  return llvm::map_to_vector(
      positions, [&](unsigned position) { return axes[position].variable; });
}

SmallVector<Type> Stage::getElementTypes() const {
  const Exprs &elements = !combiner                ? values
                          : combiner->step.empty() ? combiner->merge
                                                   : combiner->step;
  return llvm::map_to_vector(elements, [](Expr x) { return x->type; });
}

Exprs Stage::getReads() const {
  Exprs reads =
      collect(llvm::to_vector(llvm::concat<const Expr>(values, inits)));
  llvm::erase_if(reads, [](Expr x) { return x->kind != Node::Kind::Read; });
  return reads;
}

void Stage::substitute(ExprBuilder &exprs, Substitution &substitution) {
  for (Expr &x : llvm::concat<Expr>(values, inits))
    x = exprs.substitute(x, substitution);
}

/// Replaces each axis of `stage` by axes with the extents that `getPieces`
/// gives for it, outermost first.
static void splitAxes(ExprBuilder &exprs, Stage &stage,
                      function_ref<Indices(const Axis &)> getPieces) {
  SmallVector<Axis> axes;
  SmallVector<SmallVector<unsigned>> positions;
  Indices before, after;
  for (const Axis &axis : stage.axes) {
    Indices extents = getPieces(axis), variables;
    positions.emplace_back();
    for (const IndexExpr &extent : extents) {
      positions.back().push_back(axes.size());
      variables.push_back(exprs.getVariable(axes.size(), extent));
      axes.push_back({axis.loop, extent, variables.back()});
    }
    before.push_back(axis.variable);
    after.push_back(IndexSpace::linearize(variables, extents));
  }
  for (SmallVector<unsigned> *list : {&stage.spatial, &stage.reduced})
    for (unsigned position : std::exchange(*list, {}))
      llvm::append_range(*list, positions[position]);
  stage.axes = std::move(axes);
  Substitution substitution(before, after);
  stage.substitute(exprs, substitution);
}

/// An axis that a reshape has merged is only taken apart again, by divisions.
/// As two axes it needs none, and can line up with the axes of its neighbours.
void Plan::refine(Stage &stage) {
  // Well below the number of loops that a stage may have, to leave room for
  // a schedule.
  constexpr size_t kMaxAxes = 16;

  IndexExpr divided;
  Indices pieces;
  auto findDivision = [&](Atom atom) {
    const IndexAlgebra::AtomInfo &info = exprs.getAtom(atom);
    if (info.kind != IndexAlgebra::AtomInfo::Kind::FloorDiv)
      return;
    for (const Axis &axis : stage.axes) {
      if (axis.variable != info.lhs)
        continue;
      auto quotient = IndexSpace::divideExactly(axis.extent, info.rhs);
      if (quotient && *quotient != 0 && *quotient != 1) {
        divided = axis.variable;
        pieces = {*quotient, info.rhs};
      }
    }
  };
  do {
    splitAxes(exprs, stage, [&](const Axis &axis) -> Indices {
      if (axis.extent == 1)
        return {};
      return axis.variable == divided ? pieces : Indices{axis.extent};
    });
    pieces.clear();
    for (Expr read : stage.getReads())
      for (Expr position : read->operands)
        exprs.walk(position->index, findDivision);
  } while (!pieces.empty() && stage.axes.size() < kMaxAxes);
}

Exprs Plan::add(Stage original) {
  Stage &stage = stages.emplace_back(original);
  refine(stage);

  Indices indices;
  for (unsigned position : original.spatial) {
    const Axis &whole = original.axes[position];
    Indices extents;
    for (const Axis &piece : stage.axes)
      if (piece.loop == whole.loop)
        extents.push_back(piece.extent);
    llvm::append_range(indices, exprs.delinearize(whole.variable, extents));
  }
  Exprs results;
  for (unsigned result : llvm::seq(stage.getElementTypes().size()))
    results.push_back(exprs.read(&stage, result, indices));
  return results;
}

Expr Plan::store(Stage stage, ArrayRef<IndexExpr> shape,
                 ArrayRef<IndexExpr> indices, Expr element) {
  if (element->kind == Node::Kind::Unrounded)
    return exprs.unrounded(
        store(std::move(stage), shape, indices, exprs.widen(element)),
        element->type);
  stage.values = {element};
  for (unsigned dim : llvm::seq(shape.size())) {
    stage.axes.push_back({dim, shape[dim], indices[dim]});
    stage.spatial.push_back(dim);
  }
  return add(std::move(stage))[0];
}

Expr Plan::storeLarge(Location loc, ArrayRef<IndexExpr> shape,
                      ArrayRef<IndexExpr> indices, Expr element) {
  return store({.name = "value", .loc = loc, .isLarge = true}, shape, indices,
               element);
}

/// Whether `stage` only copies a result of another stage.
static bool isCopy(ExprBuilder &exprs, const Stage &stage) {
  Expr read = stage.values[0];
  return read->stage && read->operands.size() == stage.axes.size() &&
         llvm::all_of(llvm::seq(stage.axes.size()), [&](unsigned dim) {
           return read->operands[dim]->index == stage.axes[dim].variable &&
                  exprs.rebuild(read->stage->getSize(dim)) ==
                      exprs.rebuild(stage.getSize(dim));
         });
}

Output Plan::addOutput(Location loc, ArrayRef<IndexExpr> shape,
                       ArrayRef<IndexExpr> indices, Expr element) {
  Stage *stage =
      store({.name = "out", .loc = loc}, shape, indices, exprs.round(element))
          ->stage;
  Output output{stage, 0, SmallVector<unsigned>(shape.size())};
  for (const Axis &axis : stage->axes)
    ++output.spans[axis.loop];

  Expr source = stage->values[0];
  if (isCopy(exprs, *stage) && llvm::none_of(outputs, [&](const Output &other) {
        return other.stage == source->stage && other.result == source->number;
      })) {
    output.stage = source->stage;
    output.result = source->number;
  }
  return outputs.emplace_back(std::move(output));
}

SmallVector<Stage *> Plan::getLiveStages() {
  DenseSet<Stage *> needed;
  for (const Output &output : outputs)
    needed.insert(output.stage);
  SmallVector<Stage *> live;
  for (Stage &stage : llvm::reverse(stages)) {
    if (!needed.contains(&stage))
      continue;
    live.push_back(&stage);
    for (Expr read : stage.getReads())
      needed.insert(read->stage);
  }
  return llvm::to_vector(llvm::reverse(live));
}

/// Whether `outer` folds the results of `inner` in the same way that `inner`
/// does, and would give the same without `inner`'s init.
static bool continues(const Stage &outer, const Stage &inner) {
  if (!outer.combiner || !outer.combiner->step.empty() ||
      outer.combiner != inner.combiner)
    return false;
  Expr init = inner.inits[0];
  if (init->getConstant() == inner.combiner->identity[0])
    return true;
  if (!init->getConstant() || init != outer.inits[0])
    return false;
  // An init that both have may be applied again, if that changes nothing.
  auto number = dyn_cast<FloatAttr>(init->getConstant());
  StringRef name = inner.combiner->name;
  return name == "add" ? number && number.getValue().isZero()
                       : name != "mul" && name != "xor";
}

/// TOSA, and torch-mlir's `amax`, reduce one axis at a time. As one reduction,
/// they need no tensor in between and can share a kernel with their readers.
void Plan::mergeNestedReductions() {
  SmallVector<Stage *> live = getLiveStages();
  DenseMap<Stage *, unsigned> numUses;
  for (const Output &output : outputs)
    ++numUses[output.stage];
  for (Stage *stage : live)
    for (Expr read : stage->getReads())
      ++numUses[read->stage];

  for (Stage *outer : live) {
    Expr read = outer->values.empty() ? nullptr : outer->values[0];
    Stage *inner = read ? read->stage : nullptr;
    if (!inner || numUses[inner] != 1 || !continues(*outer, *inner) ||
        outer->axes.size() != inner->spatial.size())
      continue;
    // The axis of `inner` that each axis of `outer` runs over.
    SmallVector<unsigned> targets;
    for (const Axis &axis : outer->axes)
      for (auto [dim, index] : llvm::enumerate(read->operands))
        if (index->index == axis.variable &&
            exprs.rebuild(axis.extent) == exprs.rebuild(inner->getSize(dim))) {
          targets.push_back(inner->spatial[dim]);
          break;
        }
    if (targets.size() != outer->axes.size())
      continue;

    Substitution renaming(outer->getVariables(llvm::to_vector(
                              llvm::seq<unsigned>(targets.size()))),
                          inner->getVariables(targets));
    outer->inits = {exprs.substitute(outer->inits[0], renaming)};
    outer->values = inner->values;
    outer->axes = inner->axes;
    for (unsigned &axis :
         llvm::concat<unsigned>(outer->spatial, outer->reduced))
      axis = targets[axis];
    outer->reduced.append(inner->reduced);
    llvm::sort(outer->reduced);
  }
}
