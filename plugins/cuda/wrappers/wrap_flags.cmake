# Sets the linker flags that send a library's calls to Convoy's wrappers. Those in take_wrappers take
# the wrappers from their archive, wherever that stands among the libraries.

set(calls ${PROJECT_BINARY_DIR}/generated/runtime_calls.inc)
list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 include_folder)
execute_process(COMMAND ${CMAKE_COMMAND} -DCXX=${CMAKE_CXX_COMPILER} -DNM=${CMAKE_NM} -DINCLUDE=${include_folder}
                        -DCUDART=${CONVOY_CUDART} -DOUTPUT=${calls} -P ${CMAKE_CURRENT_LIST_DIR}/list_calls.cmake
                COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${CMAKE_CURRENT_LIST_DIR}/list_calls.cmake ${CMAKE_CURRENT_LIST_DIR}/thread_wrappers.cpp)

set(take_wrappers --undefined=__wrap_exit,--undefined=__wrap___cudaRegisterVar)
# A library has to use its own copies of inline functions, such as std::mutex::lock, since those of
# another library may not be wrapped.
set(wrap_flags -Bsymbolic-functions,-znodelete,--wrap=__cudaRegisterVar,--wrap=__cudaRegisterManagedVar)
foreach(file ${calls} ${CMAKE_CURRENT_LIST_DIR}/thread_wrappers.cpp)
  file(STRINGS ${file} wrappers REGEX "^CONVOY_(CALL|WRAP)")
  foreach(wrapper IN LISTS wrappers)
    string(REGEX MATCH "^[A-Z_]+.([A-Za-z0-9_]+)" wrapper "${wrapper}")
    string(APPEND wrap_flags ,--wrap=${CMAKE_MATCH_1})
  endforeach()
endforeach()
