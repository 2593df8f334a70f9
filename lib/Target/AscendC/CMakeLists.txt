set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Prelude.inc)
file(READ Prelude.inc prelude)
file(CONFIGURE OUTPUT PreludeText.inc CONTENT [[R"prelude(@prelude@)prelude"]] @ONLY)

add_sched_library(SchedAscendC
  Calls.cpp
  Code.cpp
  Kernel.cpp
  Scalars.cpp
  Source.cpp

  LINK
  SchedNDDMADialect
)
target_include_directories(SchedAscendC PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
