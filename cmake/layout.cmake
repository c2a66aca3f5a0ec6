# The build tree has the layout of an installed tree, so the library finds its plugins, headers and
# flags in one way in both, and both can be moved.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/..")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(Convoy_CUDA)
  # CMake takes the toolkit's folder for one that the loader searches, which it often does not.
  find_library(CONVOY_CUDART cudart HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  cmake_path(GET CONVOY_CUDART PARENT_PATH cudart_folder)
  add_link_options(LINKER:-rpath,${cudart_folder})
endif()
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/convoy/detail)
foreach(folder ${PROJECT_SOURCE_DIR}/framework/include ${PROJECT_SOURCE_DIR}/producers/include)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.hpp)
  foreach(header IN LISTS headers)
    file(CREATE_LINK ${folder}/${header} ${PROJECT_BINARY_DIR}/include/${header} SYMBOLIC)
  endforeach()
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/convoy)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/skeleton ${PROJECT_BINARY_DIR}/share/convoy/skeleton SYMBOLIC)

# What code that includes Convoy's headers is compiled with. A dropped awaitable is only a warning
# unless it is made an error here. A huge array must not step over the guard of an event's stack.
set(cxx_flags -Werror=unused-result -fstack-clash-protection)
set(cuda_flags -std=c++20 --expt-relaxed-constexpr -Xcompiler=-Werror=unused-result,-fstack-clash-protection)

if(Convoy_CUDA)
  include(${PROJECT_SOURCE_DIR}/plugins/cuda/wrappers/wrap_flags.cmake)
endif()

# The commands that compile a source file which a config lists, a word a line.
function(convoy_write_command file)
  list(JOIN ARGN "\n" words)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/share/convoy/${file} CONTENT "${words}\n")
endfunction()

if(Convoy_CUDA)
  list(TRANSFORM CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES PREPEND -isystem OUTPUT_VARIABLE cuda_includes)
endif()
convoy_write_command(cxx.flags ${CMAKE_CXX_COMPILER} -std=c++20 ${cxx_flags} -O3 -g1 -shared -fPIC
                     -fvisibility=hidden ${cuda_includes})
if(Convoy_CUDA)
  foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
    if(architecture MATCHES "^([0-9]+[a-z]?)-real$")
      list(APPEND codes "-gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1}")
    elseif(architecture MATCHES "^[0-9]+[a-z]?")
      list(APPEND codes "-gencode=arch=compute_${CMAKE_MATCH_0},code=[compute_${CMAKE_MATCH_0},sm_${CMAKE_MATCH_0}]")
    else()
      list(APPEND codes -arch=${architecture})
    endif()
  endforeach()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND codes -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  convoy_write_command(cuda.flags ${CMAKE_CUDA_COMPILER} ${cuda_flags} ${codes} -O3 -shared
                       -cudart=shared -Xlinker=-rpath,${cudart_folder} -Xcompiler=-fPIC,-fvisibility=hidden
                       -lineinfo -Xlinker=${take_wrappers},${wrap_flags})
  # What a .cpp file needs to call CUDA. It is used only where the last word, the runtime, exists.
  convoy_write_command(cudart.flags -Wl,${wrap_flags},-rpath,${cudart_folder},--as-needed
                       -lconvoy_cuda_wrappers ${CONVOY_CUDART})
else()
  file(REMOVE ${PROJECT_BINARY_DIR}/share/convoy/cuda.flags ${PROJECT_BINARY_DIR}/share/convoy/cudart.flags)
endif()

# A plugin that comes with Convoy, and whose launches are merged only if it asks. Every job loads it, unless it lies IN
# a folder below the others.
function(convoy_add_own_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" IN "")
  add_library(convoy_${name} MODULE)
  _convoy_configure(convoy_${name} ${plugin_UNPARSED_ARGUMENTS})
  set(folder lib/convoy)
  if(plugin_IN)
    set(folder lib/convoy/${plugin_IN})
    set_target_properties(convoy_${name} PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
  endif()
  set_target_properties(convoy_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_dependencies(convoy_cli convoy_${name})
  install(TARGETS convoy_${name} LIBRARY DESTINATION ${folder})
endfunction()
