pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# A locale that writes 28,5, for the test of a host program that has set one.
set(LOCALES ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${LOCALES})
add_custom_command(OUTPUT ${LOCALES}/de_DE.UTF-8 COMMAND localedef -i de_DE -f UTF-8 ${LOCALES}/de_DE.UTF-8)
add_custom_target(test_locale ALL DEPENDS ${LOCALES}/de_DE.UTF-8)

function(add_unit_test name source)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE lumat_inside PkgConfig::CMOCKA)
    target_compile_definitions(${name} PRIVATE FORMATS="${CMAKE_CURRENT_SOURCE_DIR}/formats")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT LOCPATH=${LOCALES})
endfunction()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_unit_test(${name} ${source})
endforeach()

# Tests of code in lanes run at each width that this processor has.
include(CheckCSourceRuns)
set(HAS_LANES_4 ON)
check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"avx2\"); }" HAS_LANES_8)
check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"avx512vl\"); }" HAS_LANES_16)
file(GLOB_RECURSE simd_tests CONFIGURE_DEPENDS *_test.simd.c)
foreach(lanes ${SIMD_WIDTHS})
    foreach(source ${simd_tests})
        get_filename_component(name ${source} NAME_WE)
        if(HAS_LANES_${lanes})
            add_unit_test(${name}_${lanes} ${source})
            compile_in_lanes(${name}_${lanes} ${lanes})
        endif()
    endforeach()
endforeach()

foreach(name lmt_fuzz stored_fuzz scene_fuzz lp_fuzz)
    add_executable(${name} fuzz/${name}.c $<$<NOT:$<BOOL:${LUMAT_FUZZ}>>:fuzz/replay.c>)
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE lumat_inside $<$<BOOL:${LUMAT_FUZZ}>:-fsanitize=fuzzer>)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX) # For the sanitizers' C++ parts.
endforeach()

add_executable(stored_scene scene/stored_scene.c)
target_link_libraries(stored_scene PRIVATE lumat_inside)
target_include_directories(stored_scene PRIVATE .)

# Each public header must compile alone, as C and as C++.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/lumat/*.h)
foreach(header ${public_headers})
    get_filename_component(name ${header} NAME_WE)
    set(flags -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I${PROJECT_SOURCE_DIR}/include)
    add_test(NAME ${name}_header_as_c COMMAND ${CMAKE_C_COMPILER} -std=c99 ${flags} -xc ${header})
    add_test(NAME ${name}_header_as_cxx COMMAND ${CMAKE_CXX_COMPILER} ${flags} -xc++ ${header})
endforeach()
