# Programs for the recording tests and benchmarks to record.
add_custom_target(workloads)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
if(RECKON_SANITIZE)
    # They stand for users' programs, and some crash or scribble on purpose.
    add_compile_options(-fno-sanitize=all)
    add_link_options(-fno-sanitize=all)
endif()

# reckon_workload(SOURCE library...)
function(reckon_workload source)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE Threads::Threads ${ARGN})
    add_dependencies(workloads ${name})
endfunction()

reckon_workload(scenarios.cpp Reckon::client)
reckon_workload(throughput.cpp Reckon::client)
reckon_workload(plain_c.c Reckon::client)
reckon_workload(own_allocator.c Reckon::client)
reckon_workload(count_signals.c)

add_library(late_plugin MODULE late_plugin.c)
target_link_libraries(late_plugin PRIVATE Reckon::client)
reckon_workload(late_loader.c ${CMAKE_DL_LIBS})
add_dependencies(late_loader late_plugin)

# NVTX's own headers come with the CUDA toolkit. Without them only the stand-in for its loader is built.
reckon_workload(nvtx_stand_in.cpp ${CMAKE_DL_LIBS})
reckon_expose_headers(nvtx_stand_in PRIVATE "${PROJECT_SOURCE_DIR}/collectors/nvtx")
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS "${CUDA_INCLUDE_DIR}")
if(NVTX_INCLUDE_DIR)
    reckon_workload(nvtx_annotated.c ${CMAKE_DL_LIBS})
    target_include_directories(nvtx_annotated SYSTEM PRIVATE "${NVTX_INCLUDE_DIR}")
else()
    # Listed for the linter, which skips what the source leaves out without the headers.
    add_library(nvtx_annotated OBJECT nvtx_annotated.c)
    message(STATUS "NVTX headers were not found, so the NVTX collector is tested against a stand-in only")
endif()
if(EXISTS "${NVTX_INCLUDE_DIR}/nvtx3/nvToolsExtPayload.h")
    reckon_workload(nvtx_payloads.c ${CMAKE_DL_LIBS})
    target_include_directories(nvtx_payloads SYSTEM PRIVATE "${NVTX_INCLUDE_DIR}")
else()
    add_library(nvtx_payloads OBJECT nvtx_payloads.c)
endif()

find_package(OpenCL QUIET)
if(TARGET reckon-opencl AND OpenCL_FOUND)
    reckon_workload(opencl_steps.cpp OpenCL::OpenCL)
    reckon_workload(opencl_reopen.c ${CMAKE_DL_LIBS})
    target_include_directories(opencl_reopen SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
    reckon_workload(launch_patterns.cpp OpenCL::OpenCL Reckon::client)
endif()

if(TARGET reckon-cuda)
    add_library(cupti_stand_in SHARED cupti_stand_in.cpp)
    target_link_libraries(cupti_stand_in PRIVATE cupti_headers ${CMAKE_DL_LIBS})
    reckon_workload(cuda_steps.cpp cupti_stand_in cupti_headers Reckon::client ${CMAKE_DL_LIBS})
endif()

# Only `./dev test --gpu` asks for it, since nvcc refuses host compilers that it does not know.
find_program(NVCC nvcc HINTS "${CUDA_INCLUDE_DIR}/../bin")
add_custom_target(gpu_workloads)
if(TARGET reckon-cuda AND NVCC)
    add_custom_command(OUTPUT cuda_gpu_steps DEPENDS cuda_gpu_steps.cu steps.h VERBATIM
        COMMAND "${NVCC}" -O2 -std=c++17 -arch=sm_75 "${CMAKE_CURRENT_SOURCE_DIR}/cuda_gpu_steps.cu" -o cuda_gpu_steps)
    add_custom_target(cuda_workload DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/cuda_gpu_steps")
    add_dependencies(gpu_workloads cuda_workload)
endif()

reckon_workload(synthetic_clocks.cpp reckon_device)

# The runtime tests build this with DPC++. It is listed for the linter, which skips what needs that compiler.
add_library(sycl_steps OBJECT sycl_steps.cpp)
# Likewise: the tests link it with a pipeline that Halide has just compiled.
add_library(halide_driver OBJECT halide_driver.c)
add_library(halide_calls OBJECT halide_calls.cpp)
add_library(ur_tag_support MODULE ur_tag_support.cpp)
add_library(ur_stand_in MODULE ur_stand_in.cpp)
# Its own calls must be open to preloading, whichever compiler builds it.
target_compile_options(ur_stand_in PRIVATE -O0 -fsemantic-interposition)
reckon_workload(ur_host.c ${CMAKE_DL_LIBS})
add_dependencies(workloads ur_tag_support ur_stand_in)

find_package(Vulkan QUIET)
if(TARGET reckon-vulkan AND Vulkan_FOUND AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE)
    set(shader "${CMAKE_CURRENT_BINARY_DIR}/scramble.spv")
    add_custom_command(OUTPUT "${shader}" DEPENDS scramble.comp VERBATIM
        COMMAND Vulkan::glslangValidator --quiet -V "${CMAKE_CURRENT_SOURCE_DIR}/scramble.comp" -o "${shader}")
    reckon_workload(vulkan_steps.cpp Vulkan::Vulkan)
    target_sources(vulkan_steps PRIVATE "${shader}")
    target_compile_options(vulkan_steps PRIVATE -O0)
    target_compile_definitions(vulkan_steps PRIVATE "SHADER_PATH=\"${shader}\"")
    add_library(vulkan_newer_layer MODULE vulkan_newer_layer.cpp)
    target_link_libraries(vulkan_newer_layer PRIVATE Vulkan::Headers)
    target_compile_options(vulkan_newer_layer PRIVATE -O0)
    configure_file(vulkan_newer_layer.json vulkan_newer_layer.json COPYONLY)
    add_dependencies(workloads vulkan_newer_layer)
    foreach(target vulkan_steps vulkan_newer_layer)
        reckon_expose_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/collectors/vulkan")
    endforeach()
endif()

# Only this one program is built with ThreadSanitizer, from the ring's header.
reckon_workload(ring_stress.cpp)
reckon_expose_headers(ring_stress PRIVATE "${PROJECT_SOURCE_DIR}/collectors/wire")
target_compile_options(ring_stress PRIVATE -fsanitize=thread -g)
target_link_options(ring_stress PRIVATE -fsanitize=thread)
