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
add_step_library(step_unprepared SHARED stepInUnpreparedLibrary)

convoy_add_plugin(plain_modules algorithms.cu kernels.cu modules.cu)
target_link_libraries(plain_modules PRIVATE step_shared step_relocatable step_unprepared_archive step_unprepared)
# A test reads the names of the kernels from the library.
target_compile_options(plain_modules PRIVATE -lineinfo -Xfatbin=-compress=false)
