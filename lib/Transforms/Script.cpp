//===- Script.cpp - A record of primitives, as a script -------------------===//

#include "Transforms/Script.h"

#include "Step.h"
#include "Transforms/Utils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::sched;

static std::string toLiteral(StringRef name) {
  std::string literal = "\"";
  llvm::raw_string_ostream stream(literal);
  llvm::printEscapedString(name, stream);
  return literal + '"';
}

template <typename T, typename GetName>
static std::string toList(ArrayRef<T> items, GetName getName) {
  auto literals = llvm::map_to_vector(
      items, [&](T item) { return toLiteral(getName(item)); });
  return '[' + llvm::join(literals, ", ") + ']';
}

std::string Script::createHandle(KernelOp kernel, StringRef hint) {
  std::string base = "%";
  for (char c : hint)
    base += llvm::isAlpha(c) || (llvm::isDigit(c) && base != "%") ? c : '_';
  std::string handle = base;
  for (unsigned number = 2; !usedHandles.insert(handle).second; ++number)
    handle = base + '_' + std::to_string(number);
  return handles[kernel] = handle;
}

void Script::addLine(KernelOp kernel, const Twine &line) {
  if (std::exchange(current, kernel) != kernel && !body.empty())
    body += '\n';
  body += ("    " + line + "\n").str();
}

std::string Script::getHandle(KernelOp kernel) {
  if (!handles.contains(kernel))
    addLine(kernel, createHandle(kernel, "k") + " = transform.sched.kernel " +
                        toLiteral(kernel.getName()) + " in %root");
  return handles.at(kernel);
}

void Script::add(KernelOp kernel, StringRef step, KernelOp variant) {
  std::string result;
  if (variant) {
    StringRef suffix = variant.getName().rsplit('.').second;
    result = createHandle(variant, suffix.empty() ? "variant" : suffix) + " = ";
  }
  addLine(kernel, result + "transform.sched." + step);
}

std::string Script::str() const {
  return "module attributes {transform.with_named_sequence} {\n"
         "  transform.named_sequence @__transform_main("
         "%root: !transform.any_op) {\n" +
         body + "    transform.yield\n  }\n}\n";
}

// The step holds the schedule's script, so the steps inside it find none.
Schedule::Step::Step(Schedule &schedule, StringRef op, StageOp stage)
    : schedule(schedule),
      script(succeeded(schedule.status) ? std::exchange(schedule.script, {})
                                        : nullptr),
      editsBefore(schedule.numEdits) {
  if (!script)
    return;
  text = op.str() + ' ' + script->getHandle(schedule.kernel);
  if (stage)
    text += '[' + toLiteral(stage.getName()) + ']';
}

Schedule::Step::~Step() {
  if (!script)
    return;
  schedule.script = script;
  if (succeeded(schedule.status) &&
      (variant || schedule.numEdits != editsBefore))
    script->add(schedule.kernel, text, variant);
}

Schedule::Step &Schedule::Step::operator<<(StringRef keyword) {
  text += ' ' + keyword.str();
  return *this;
}

Schedule::Step &Schedule::Step::operator<<(int64_t number) {
  return *this << std::to_string(number);
}

Schedule::Step &Schedule::Step::name(StringRef name) {
  return *this << toLiteral(name);
}

Schedule::Step &Schedule::Step::operator<<(Value value) {
  if (!script || !value)
    return *this;
  return name(isAxis(value) ? getAxisName(value)
                            : getTensorName(schedule.kernel, value));
}

Schedule::Step &Schedule::Step::operator<<(StageOp stage) {
  return script ? name(stage.getName()) : *this;
}

Schedule::Step &Schedule::Step::operator<<(ArrayRef<Value> axes) {
  return script ? *this << toList(axes, getAxisName) : *this;
}

Schedule::Step &Schedule::Step::operator<<(ArrayRef<StageOp> stages) {
  return script ? *this << toList(stages, std::mem_fn(&StageOp::getName))
                : *this;
}
