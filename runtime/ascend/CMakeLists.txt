# Linked, before SchedRuntime, into libraries for the target `ascend`.
add_library(SchedAscendModel STATIC
  Arithmetic.cpp
  Cast.cpp
  DataCopyPad.cpp
  Dma.cpp
  Elementwise.cpp
  GlobalMemory.cpp
  Launch.cpp
  Masks.cpp
  Movement.cpp
  NdDma.cpp
  Pipes.cpp
  Queues.cpp
  Reduce.cpp
  Scalars.cpp
  UnifiedBuffer.cpp
)
target_include_directories(SchedAscendModel PUBLIC include)
target_link_libraries(SchedAscendModel PUBLIC SchedRuntime)
# The unified buffer is read as every type.
target_compile_options(SchedAscendModel PRIVATE
  -O2 -fno-strict-aliasing -fno-math-errno -fvisibility=hidden)

# The headers lie beside the library, in a build as in an installation.
file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include CONFIGURE_DEPENDS include/*.h)
foreach(header IN LISTS headers)
  configure_file(include/${header} ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/ascend/${header} COPYONLY)
endforeach()
if(SCHED_INSTALL)
  install(DIRECTORY include/ DESTINATION lib/ascend COMPONENT Tools)
endif()
