# reckon_layer(NAME DIR [PUBLIC target...] [PRIVATE target...])
#
# Makes the static library reckon_NAME from every source under DIR. Headers are included by their path from the
# top of the checkout, but the checkout is on no include path: each layer exposes a link to its own folder only,
# so including a layer that is not a dependency fails to compile.
function(reckon_layer name dir)
    cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "PUBLIC;PRIVATE")
    cmake_path(ABSOLUTE_PATH dir NORMALIZE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${dir}/*.cpp" "${dir}/*.h")
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(reckon_${name} STATIC ${sources})
    reckon_expose_headers(reckon_${name} PUBLIC "${dir}")
    target_link_libraries(reckon_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()

function(reckon_expose_headers target visibility dir)
    string(REGEX REPLACE "/$" "" dir "${dir}")
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${dir}")
    set(root "${PROJECT_BINARY_DIR}/layers/${target}")
    cmake_path(GET relative PARENT_PATH parent)
    file(MAKE_DIRECTORY "${root}/${parent}")
    file(CREATE_LINK "${dir}" "${root}/${relative}" SYMBOLIC)
    target_include_directories(${target} ${visibility} "${root}")
endfunction()
