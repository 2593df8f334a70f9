"""Sched's workloads, and the harness that times them: see docs/Benchmarks.md.

`elements`, `linalg`, `families`, `workloads`, `sweep` and `answers` need only NumPy, so that the
tests can use them.
"""
