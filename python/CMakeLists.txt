find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS)
qtab_add_folder(_core native)
target_compile_definitions(_core PRIVATE QTAB_VERSION="${PROJECT_VERSION}")
# nanobind optimises for size, but a stepped environment's whole loop is compiled here.
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_core PRIVATE qtab)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION qtab)
  install(TARGETS qtab_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With this folder of the build tree on PYTHONPATH, `import qtab` needs no installation.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/qtab)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS qtab/*.py)
  foreach(module ${modules})
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
