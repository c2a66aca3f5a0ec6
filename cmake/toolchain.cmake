# Compilers and their flags, for Convoy's own targets.

if(CONVOY_CUDA)
  find_program(CONVOY_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    set(nvcc_given TRUE)
  elseif(CONVOY_NVCC)
    set(CMAKE_CUDA_COMPILER ${CONVOY_NVCC} CACHE FILEPATH "CUDA compiler")
  endif()
endif()

if(CONVOY_CUDA AND (nvcc_given OR CONVOY_NVCC))
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The GPUs of this machine that CUDA 13 supports. Without any, the common ones, and PTX for later ones.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE gpus RESULT_VARIABLE no_gpus ERROR_QUIET)
    string(REPLACE "." "" gpus "${gpus}")
    string(REGEX MATCHALL "[0-9]+" gpus "${gpus}")
    list(REMOVE_DUPLICATES gpus)
    list(FILTER gpus EXCLUDE REGEX "^([0-6][0-9]|7[0-4])$")
    if(no_gpus OR NOT gpus)
      set(gpus 75-real 80-real 89-real 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${gpus} CACHE STRING "CUDA architectures")
  endif()
  if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
  endif()
  enable_language(CUDA)
  set(Convoy_CUDA TRUE CACHE INTERNAL "")
  message(STATUS "Convoy: CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
else()
  set(Convoy_CUDA FALSE CACHE INTERNAL "")
  message(STATUS "Convoy: building without CUDA; kernels run on the CPU")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_SANITIZE "-g1")

# Files are compiled in groups, which takes a third of the time. -DCMAKE_UNITY_BUILD=OFF gives an
# editor a command for each file.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC's bug 105329 has this warn inside std::string, of any "literal" + string.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-restrict>)
endif()
if(CONVOY_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(CONVOY_SANITIZE)
  add_compile_options(-fsanitize=${CONVOY_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${CONVOY_SANITIZE})
endif()
