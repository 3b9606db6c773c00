cmake_minimum_required(VERSION 3.22)
project(lumat VERSION 0.1.0 LANGUAGES C CXX)

option(LUMAT_TESTS "Build the unit tests and the benchmarks" OFF)
option(LUMAT_WERROR "Treat compiler warnings as errors" OFF)
option(LUMAT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # CMake then always names the standard, which clang-tidy needs.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers
                    -fno-math-errno -fno-trapping-math)
if(LUMAT_WERROR)
    add_compile_options(-Werror)
endif()
if(LUMAT_SANITIZE)
    set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${SANITIZERS} -g1 -fno-omit-frame-pointer)
    add_link_options(${SANITIZERS})
elseif(CMAKE_BUILD_TYPE STREQUAL Release)
    # The tracer's inner loop spans several small files.
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)
find_path(EMBREE_INCLUDE NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  assimp OpenEXR libpng libturbojpeg libexif libtiff-4>=4.5 expat libxxhash qhull_r)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

include(cmake/embed_scenes.cmake)
set(LAYERS base image transport dome scene set trace acquire rig api)
list(TRANSFORM LAYERS REPLACE "(.+)" "src/\\1/*.c")
file(GLOB LIBRARY_SOURCES CONFIGURE_DEPENDS ${LAYERS})

# The unit tests link these objects, and so reach what the library hides.
add_library(lumat_objects OBJECT ${LIBRARY_SOURCES} src/image/exr.cpp ${EMBEDDED_SCENES})
target_include_directories(lumat_objects PUBLIC include src)
target_include_directories(lumat_objects SYSTEM PRIVATE ${EMBREE_INCLUDE})
target_compile_definitions(lumat_objects PRIVATE LUMAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lumat_objects PUBLIC PkgConfig::LIBRARIES PkgConfig::JANSSON PkgConfig::STB
                      ${EMBREE_LIBRARY} OpenMP::OpenMP_C m)

add_library(lumat SHARED)
target_include_directories(lumat PUBLIC include)
target_link_libraries(lumat PRIVATE lumat_objects)
set_target_properties(lumat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The program sees the public headers only.
file(GLOB PROGRAM_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
add_executable(lumat_program ${PROGRAM_SOURCES})
target_link_libraries(lumat_program PRIVATE lumat PkgConfig::JANSSON PkgConfig::STB m)
set_target_properties(lumat_program PROPERTIES OUTPUT_NAME lumat)

if(LUMAT_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
