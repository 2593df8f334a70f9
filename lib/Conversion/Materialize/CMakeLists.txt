add_sched_library(SchedMaterialize
  BodyEmitter.cpp
  Buffer.cpp
  Device.cpp
  GPUDevice.cpp
  IndexEmitter.cpp
  KernelEmitter.cpp
  Lanes.cpp
  Mask.cpp
  Materialize.cpp
  Point.cpp
  Reduction.cpp
  Shuffles.cpp
  StageEmitter.cpp

  LINK
  SchedTransforms
)
