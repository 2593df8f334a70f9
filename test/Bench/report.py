# Means are over the rows that have a time, and say so when some are missing.
# RUN: %python %s | FileCheck %s

# CHECK:      | workload | input | Sched | eager | XLA | stream | Sched over the stream | Sched over the best peer |
# CHECK:      | c | z | wrong | 3.0 | 3.0 | 1.0 | | |
# CHECK-NEXT: | b | y | 16.0 | 32.0 | failed | 2.0 | 8.00 | 0.50 |
# CHECK-NEXT: | a | x | 2.0 | 36.0 | 16.0 | 1.0 | 2.00 | 0.12 |
# CHECK-NEXT: | **geometric mean, over the stream** | | 4.00 (2 of 3) | 12.00 | 6.93 (2 of 3) | 1.00 |
# CHECK:      | **geometric mean, over the best peer** | | 0.25 (2 of 3) |

from bench.report import Row, markdown, worst_first

rows = [
    Row("a", "x", {"Sched": 2, "eager": 36, "XLA": 16, "stream": 1}),
    Row("b", "y", {"Sched": 16, "eager": 32, "stream": 2}, failed={"XLA": "no memory"}),
    Row("c", "z", {"eager": 3, "XLA": 3, "stream": 1}, wrong={"Sched": "off by one"}),
]
print(markdown("a machine", worst_first(rows, "Sched"), ["Sched", "eager", "XLA", "stream"]))

# Recipes share a column, whose means are over the rows that one applies to.
# CHECK:      | d | x | 2.0 | 8.0 (acl-128) | 1.0 | 2.00 | 0.25 |
# CHECK-NEXT: | e | y | 2.0 | - | 1.0 | 2.00 | |
# CHECK:      | **worst, over the best recipe** | | 0.25 (1 of 2) |
rows = [
    Row("d", "x", {"Sched": 2, "acl-64": 9, "acl-128": 8, "stream": 1}),
    Row("e", "y", {"Sched": 2, "stream": 1}, absent=["acl-64", "acl-128"]),
]
for row in rows:
    row.pick_best_recipe(["acl-64", "acl-128"])
print(markdown("a machine", rows, ["Sched", "best recipe", "stream"]))
