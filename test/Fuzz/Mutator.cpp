//===- Mutator.cpp - Edits of IR that tend to get past the parser ---------===//

#include "Fuzzer.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace llvm;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

static constexpr StringLiteral kNumbers =
    "0 1 2 3 4 7 8 16 33 64 1024 4096 65536 -1 1000000000 2147483648 "
    "281474976710656 9223372036854775807 -9223372036854775808";
static constexpr StringLiteral kMappings =
    "serial unroll vector tile thread.x thread.y thread.z block.x block.y "
    "block.z cluster core";

/// Words that can take each other's place.
static constexpr StringLiteral kAlternatives[] = {
    kNumbers,
    kMappings,
    "private workgroup global",
    "guard exact peel shift lead",
    "at_least at_most multiple_of",
    "i1 i8 i32 i64 i128 index f16 bf16 f32 f64",
    "transform.sched.unroll transform.sched.vectorize transform.sched.parallel",
};

static bool isWordCharacter(char c) {
  return isAlnum(c) || StringRef("%\"_.#").contains(c);
}

static SmallVector<StringRef> getWords(StringRef text) {
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(isWordCharacter)).empty()) {
    words.push_back(text.take_while(isWordCharacter));
    text = text.drop_front(words.back().size());
  }
  return words;
}

/// What could stand in the place of `word`, which is one of `words`.
static SmallVector<StringRef> getAlternatives(StringRef word,
                                              ArrayRef<StringRef> words) {
  for (StringRef line : kAlternatives)
    if (auto group = to_vector(split(line, ' ')); is_contained(group, word))
      return group;
  if (all_of(word, isDigit))
    return to_vector(split(kNumbers, ' '));
  return filter_to_vector(
      words, [&](StringRef other) { return other.front() == word.front(); });
}

/// Replaces a word, or drops, repeats or moves a line.
static std::string mutateText(StringRef text, std::mt19937 &random) {
  auto pick = [&](ArrayRef<StringRef> list) {
    return list[random() % list.size()];
  };
  auto replace = [&](StringRef part, const Twine &replacement) {
    return (text.take_front(part.begin() - text.begin()) + replacement +
            text.drop_front(part.end() - text.begin()))
        .str();
  };
  SmallVector<StringRef> words = getWords(text);
  auto lines = to_vector(split(text, '\n'));
  StringRef line = pick(lines), other = pick(lines);
  switch (words.empty() ? 0 : random() % 8) {
  case 0:
    return replace(line, "");
  case 1:
    return replace(line, other + "\n" + line);
  case 2:
    std::swap(*find(lines, line), *find(lines, other));
    return join(lines, "\n");
  default:
    StringRef word = pick(words);
    return replace(word, pick(getAlternatives(word, words)));
  }
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::mt19937 random(seed);
  // Where there is a script, the program mostly stays as it is.
  size_t divider =
      StringRef(data, size).find(mlir::sched::fuzz::kScriptDivider);
  size_t kept = divider == StringRef::npos ? 0 : divider;
  if (random() % 16 == 0)
    return kept + LLVMFuzzerMutate(data + kept, size - kept, maxSize - kept);
  if (random() % 8 == 0)
    kept = 0;
  std::string text = mutateText({data + kept, size - kept}, random);
  return kept + text.copy(data + kept, maxSize - kept);
}
