add_sched_library(SchedExpandMath
  Arithmetic.cpp
  ExpandMath.cpp
  Exponential.cpp
  Expr.cpp
  HalfTypes.cpp
  Khronos.cpp
  NVPTX.cpp
  Periodic.cpp
  Powers.cpp
  SoftFloat.cpp
  X86.cpp

  LINK
  SchedTarget
)
