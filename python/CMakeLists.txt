find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(package ${PROJECT_BINARY_DIR}/python/mlir_sched)
foreach(file __init__.py _core.pyi _frameworks.py py.typed)
  configure_file(mlir_sched/${file} ${package}/${file} COPYONLY)
endforeach()

add_library(SchedPython MODULE core/Copies.cpp core/Framework.cpp core/Function.cpp core/Module.cpp)
target_link_libraries(SchedPython PRIVATE SchedLoader Python3::Module)
# The stable ABI of Python 3.11, so that one build serves later versions too.
target_compile_definitions(SchedPython PRIVATE Py_LIMITED_API=0x030b0000)
target_compile_options(SchedPython PRIVATE -O2 -fvisibility=hidden)
set_target_properties(SchedPython PROPERTIES
  PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

if(SCHED_INSTALL)
  set(SCHED_PYTHON_INSTALL_DIR lib/python3/dist-packages/mlir_sched
    CACHE STRING "Where the package's files go, from the prefix")
  install(TARGETS SchedPython DESTINATION ${SCHED_PYTHON_INSTALL_DIR} COMPONENT Tools)
  install(DIRECTORY mlir_sched/ DESTINATION ${SCHED_PYTHON_INSTALL_DIR} COMPONENT Tools
    PATTERN __pycache__ EXCLUDE)
endif()
