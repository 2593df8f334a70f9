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
  lib/Khronos.cpp
  lib/OpenCL.cpp
  lib/OpenCLDriver.cpp
  lib/Status.cpp
  lib/Tensors.cpp
  lib/Vulkan.cpp
  lib/VulkanCheck.cpp
  lib/VulkanDriver.cpp
)
target_include_directories(SchedRuntime PUBLIC lib)
target_link_libraries(SchedRuntime PUBLIC SchedAbi)
target_compile_options(SchedRuntime PRIVATE
  -O2 -fno-exceptions -fno-rtti -fvisibility=hidden)

# Vulkan's structures are meant to be mostly zero.
target_compile_options(SchedRuntime PUBLIC -Wno-missing-field-initializers)

# Opens compiled libraries and devices for sched-run and Python.
add_library(SchedLoader STATIC
  loader/Device.cpp
  loader/Loader.cpp
  loader/OpenCLDevice.cpp
  loader/VulkanDevice.cpp
)
target_include_directories(SchedLoader PUBLIC loader)
target_link_libraries(SchedLoader PUBLIC SchedRuntime)
target_compile_options(SchedLoader PRIVATE -O2 -fvisibility=hidden)

add_subdirectory(ascend)
