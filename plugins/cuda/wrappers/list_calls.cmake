# Writes the list of all functions of a CUDA runtime, so that none escapes the wrappers:
#   cmake -DCXX=g++ -DNM=nm -DINCLUDE=FOLDER -DCUDART=LIBRARY -DOUTPUT=FILE -P list_calls.cmake
#
# Each line is CONVOY_CALL(symbol, declaration, "name", per thread). The symbols of a function
# differ in their endings, which stand for its version and for a default stream for each thread.

execute_process(COMMAND ${CXX} -E -P -x c++ -I${INCLUDE} ${INCLUDE}/cuda_runtime_api.h
                OUTPUT_VARIABLE header COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "cudaError_t[ \t\n]+cuda[A-Za-z0-9_]+" declared "${header}")
list(TRANSFORM declared REPLACE "^cudaError_t[ \t\n]+" "")
# nvcc turns <<<>>> into calls of these, which interception.hpp declares.
list(APPEND declared __cudaGetKernel __cudaLaunchKernel __cudaPopCallConfiguration __cudaPushCallConfiguration)

execute_process(COMMAND ${NM} --dynamic --defined-only ${CUDART} OUTPUT_VARIABLE exported COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T [A-Za-z0-9_]+" exported "${exported}")
list(TRANSFORM exported REPLACE "^ T " "")
list(SORT exported)

set(lines "")
foreach(symbol IN LISTS exported)
  string(REGEX REPLACE "_pt(sz|ds)$" "" declaration ${symbol})
  string(REGEX REPLACE "_v[0-9]$" "" name ${declaration})
  set(per_thread true)
  if(symbol STREQUAL declaration)
    set(per_thread false)
  endif()
  list(FIND declared ${declaration} place)
  if(place GREATER_EQUAL 0)
    string(APPEND lines "CONVOY_CALL(${symbol}, ${declaration}, \"${name}\", ${per_thread})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${lines}")
