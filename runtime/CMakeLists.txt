find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_library(SchedAbi INTERFACE)
target_include_directories(SchedAbi INTERFACE include)
target_include_directories(SchedAbi SYSTEM INTERFACE ${DLPACK_INCLUDE_DIR})

# Linked into every compiled library, so it may need nothing but libc.
add_library(SchedRuntime STATIC
  lib/Call.cpp
  lib/Cpu.cpp
  lib/CpuFeatures.cpp
  lib/Cuda.cpp
  lib/CudaDriver.cpp
  lib/Status.cpp
  lib/Tensors.cpp
)
target_include_directories(SchedRuntime PUBLIC lib)
target_link_libraries(SchedRuntime PUBLIC SchedAbi)
target_compile_options(SchedRuntime PRIVATE
  -O2 -fno-exceptions -fno-rtti -fvisibility=hidden)

# Opens compiled libraries for sched-run and Python.
add_library(SchedLoader STATIC loader/Loader.cpp)
target_include_directories(SchedLoader PUBLIC loader)
target_link_libraries(SchedLoader PUBLIC SchedRuntime)
target_compile_options(SchedLoader PRIVATE -O2 -fvisibility=hidden)
