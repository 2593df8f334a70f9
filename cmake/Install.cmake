# Installs and packages what Export.cmake found. The component Tools is all
# that compiling and running take, and Development is for building on Sched.

include(CMakePackageConfigHelpers)

foreach(target IN LISTS sched_tools sched_libraries)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # The package finds its headers, and MLIR's, wherever they are then.
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_target_property(directories ${target} ${property})
    if(directories)
      set_property(TARGET ${target} PROPERTY ${property} "$<BUILD_INTERFACE:${directories}>")
    endif()
  endforeach()
endforeach()

# sched-compile looks in ../lib, so the directories are not GNUInstallDirs'.
set(CMAKE_INSTALL_LIBDIR lib)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Tools)
install(TARGETS ${sched_tools} EXPORT SchedTools
  LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/libSchedBuiltins.a
  DESTINATION lib)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Development)
install(TARGETS ${sched_libraries} EXPORT SchedLibraries
  INCLUDES DESTINATION include include/mlir-sched)
install(DIRECTORY runtime/include/ DESTINATION include)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION include/mlir-sched
  FILES_MATCHING REGEX "\\.(h|inc|td)$" PATTERN CMakeFiles EXCLUDE)

write_basic_package_version_file(SchedConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/SchedConfig.cmake.in package/SchedConfig.cmake @ONLY)
install(FILES
  cmake/SchedKernels.cmake
  ${PROJECT_BINARY_DIR}/package/SchedConfig.cmake
  ${PROJECT_BINARY_DIR}/SchedConfigVersion.cmake
  DESTINATION lib/cmake/Sched)
install(EXPORT SchedTools NAMESPACE Sched:: DESTINATION lib/cmake/Sched)
install(EXPORT SchedLibraries NAMESPACE Sched:: DESTINATION lib/cmake/Sched)

install(FILES LICENSE README.md DESTINATION share/doc/sched)
install(DIRECTORY docs examples DESTINATION share/doc/sched
  REGEX "/docs/.*\\.(td|txt)$|/(build|__pycache__)$" EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME sched)
  set(CPACK_PACKAGE_CONTACT "The Sched authors")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/dist)
  set(CPACK_PACKAGE_FILE_NAME sched-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  # sched-compile runs lld, and for the target `ascend` clang too.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-22, libc6-dev, libgomp1, libllvm22, libmlir-22 (>= 1:${LLVM_PACKAGE_VERSION}~), libstdc++6, lld-22")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdlpack-dev, python3-numpy")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, llvm-22-dev, mlir-22-tools")
  include(CPack)
endif()
