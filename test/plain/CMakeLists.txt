# A plugin of plain CUDA code, with libraries that are built in each way that a user's may be.

function(add_step_library name type function)
  add_library(${name} ${type} library.cu ${ARGN})
  target_compile_definitions(${name} PRIVATE STEP_NAME=${function})
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Shared)
endfunction()

add_step_library(step_shared SHARED stepInSharedLibrary)
target_compile_options(step_shared PRIVATE --default-stream=per-thread)
set_target_properties(step_shared PROPERTIES CUDA_RUNTIME_LIBRARY Static)
convoy_merge_launches(step_shared)

add_step_library(step_relocatable STATIC stepInRelocatableCode library_function.cu)
target_compile_definitions(step_relocatable PRIVATE RELOCATABLE)
# Its kernel must call into another file, and a unity build would join the two.
set_target_properties(step_relocatable PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON UNITY_BUILD OFF)
convoy_merge_launches(step_relocatable)

add_step_library(step_unprepared_archive STATIC stepInUnpreparedArchive)
target_compile_definitions(step_unprepared_archive PRIVATE OLD_TWIN)
add_step_library(step_unprepared SHARED stepInUnpreparedLibrary random_calls.cu)

add_library(plain_case OBJECT)
_convoy_add_sources(plain_case modules.cu)

convoy_add_plugin(plain_modules algorithms.cu failures.cu kernels.cu memory.cu ownership.cu random_calls.cu
                  unmerged.cu waits.cu)
target_link_libraries(plain_modules PRIVATE plain_case step_shared step_relocatable step_unprepared_archive TBB::tbb)

# Each of these keeps all modules of its plugin from being merged.
foreach(cause unseen_calls thread_locals variable_address)
  convoy_add_plugin(plain_${cause} ${cause}.cu)
  target_link_libraries(plain_${cause} PRIVATE plain_case)
  add_dependencies(plain_modules plain_${cause})
endforeach()
target_link_libraries(plain_unseen_calls PRIVATE step_unprepared)

# A test reads the names of the kernels from the library.
foreach(target plain_case plain_modules)
  target_compile_options(${target} PRIVATE -lineinfo -Xfatbin=-compress=false)
endforeach()
