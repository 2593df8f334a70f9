//===- Main.cpp - Choosing a group of kernels -----------------------------===//

#include "Harness.h"

#include <string_view>

int main(int argc, char **argv) {
  std::string_view group = argc == 2 ? argv[1] : "";
  if (group == "costs")
    runCosts();
  else if (group == "examples")
    runExamples();
  else if (group == "rules")
    runRules();
  else
    return 1;
}
