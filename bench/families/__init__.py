"""Families of workloads. Each is written four ways: linalg, a reference, PyTorch and JAX.

Array libraries arrive as arguments, so importing a family needs none of them.
"""
