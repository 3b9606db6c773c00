cmake_minimum_required(VERSION 3.22)
project(lumat VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Light-transport capture and relighting")
include(GNUInstallDirs)

option(LUMAT_TESTS "Build the unit tests and the benchmarks" OFF)
option(LUMAT_WERROR "Treat compiler warnings as errors" OFF)
option(LUMAT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LUMAT_FUZZ "With those and Clang, link the fuzz targets to libFuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # CMake then always names the standard, which clang-tidy needs.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wno-missing-field-initializers
                    -fno-math-errno -fno-trapping-math -fno-semantic-interposition)
add_compile_options(-ffp-contract=off -fsigned-char) # Arm then rounds and compares as x86 does.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>) # `omp simd` is only a hint.
if(LUMAT_WERROR)
    add_compile_options(-Werror)
endif()
if(LUMAT_SANITIZE)
    set(SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${SANITIZERS} -O1 -g1 -fno-omit-frame-pointer)
    add_link_options(${SANITIZERS})
    if(LUMAT_FUZZ)
        add_compile_options(-fsanitize=fuzzer-no-link)
    endif()
elseif(CMAKE_BUILD_TYPE STREQUAL Release)
    # Inner loops span several small files.
    include(CheckIPOSupported)
    check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)
find_path(EMBREE_INCLUDE NAMES embree4/rtcore.h embree3/rtcore.h REQUIRED)
# Some systems' draco.pc holds relative paths, which no compiler can use.
find_library(DRACO_LIBRARY draco REQUIRED)
find_path(DRACO_INCLUDE draco/compression/decode.h REQUIRED)
find_library(MESHOPT_LIBRARY meshoptimizer REQUIRED)
# One at a time, so that each library comes from the same prefix as its headers.
foreach(module assimp OpenEXR libpng libjpeg libexif libtiff-4>=4.5 expat libxxhash qhull_r
               zlib libdeflate libwebp libwebpdemux nettle lcms2 libraw_r OpenColorIO>=2.1)
    string(MAKE_C_IDENTIFIER ${module} name)
    pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
    list(APPEND LIBRARIES PkgConfig::${name})
endforeach()
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libmicrohttpd)
find_file(LUMAT_FONT NAMES OpenSans-Regular.ttf DejaVuSans.ttf PATHS /usr/share/fonts
          PATH_SUFFIXES truetype/open-sans truetype/dejavu open-sans dejavu-sans-fonts TTF
          DOC "The TrueType font of the demo's captions")
set(FONT_PATH ${LUMAT_FONT})
if(SKBUILD) # A wheel has its own copy, whose path is from the program's folder.
    set(FONT_PATH ../share/captions.ttf)
endif()

include(cmake/embed.cmake)
embed_files(builtin_scenes.c FILES scenes/*.xml NAME_PART NAME_WE
            HEADER scene/open/load.h TYPE BuiltinScene TABLE BUILTIN_SCENES)
embed_files(page_files.c FILES web/*.html web/*.css web/*.js NAME_PART NAME
            HEADER app/viewer/http.h TYPE PageFile TABLE PAGE_FILES)
embed_files(web_files.c FILES web/index.html web/*.css web/*.js NAME_PART NAME
            HEADER export/web/page.h TYPE WebFile TABLE WEB_FILES)
embed_files(nuke_scripts.c FILES src/export/nuke/*.py NAME_PART NAME
            HEADER export/nuke/nuke.h TYPE NukeScript TABLE NUKE_SCRIPTS)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c src/*.cpp)
file(GLOB_RECURSE PROGRAM_SOURCES CONFIGURE_DEPENDS src/app/*.c)
file(GLOB_RECURSE SIMD_SOURCES CONFIGURE_DEPENDS src/*.simd.c)
list(REMOVE_ITEM LIBRARY_SOURCES ${PROGRAM_SOURCES} ${SIMD_SOURCES})
list(FILTER PROGRAM_SOURCES EXCLUDE REGEX /src/app/ofx/)

# The *.simd.c files are compiled once for each width. Only fused() makes an FMA.
set(SIMD_WIDTHS 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND SIMD_WIDTHS 8 16)
endif()
set(SIMD_FLAGS_8 -mavx2 -mfma -mf16c -mpopcnt)
set(SIMD_FLAGS_16 ${SIMD_FLAGS_8} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
function(compile_in_lanes target lanes)
    target_compile_definitions(${target} PRIVATE LANES=${lanes})
    target_compile_options(${target} PRIVATE ${SIMD_FLAGS_${lanes}} -fopenmp-simd)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()
foreach(lanes ${SIMD_WIDTHS})
    add_library(lumat_lanes_${lanes} OBJECT ${SIMD_SOURCES})
    target_include_directories(lumat_lanes_${lanes} PRIVATE include src)
    target_include_directories(lumat_lanes_${lanes} SYSTEM PRIVATE ${JANSSON_INCLUDE_DIRS})
    compile_in_lanes(lumat_lanes_${lanes} ${lanes})
    list(APPEND SIMD_OBJECTS $<TARGET_OBJECTS:lumat_lanes_${lanes}>)
endforeach()

add_library(lumat_objects OBJECT ${LIBRARY_SOURCES} builtin_scenes.c web_files.c nuke_scripts.c)
target_include_directories(lumat_objects PUBLIC include src)
# Other files must not see that folder: a conda prefix has its own iconv.h and png.h.
set_source_files_properties(src/trace/accel/accel.c PROPERTIES COMPILE_OPTIONS -I${EMBREE_INCLUDE})
set_source_files_properties(src/scene/gltf/draco.cpp PROPERTIES COMPILE_OPTIONS -I${DRACO_INCLUDE})
target_compile_definitions(lumat_objects PRIVATE LUMAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lumat_objects PUBLIC ${LIBRARIES} PkgConfig::JANSSON PkgConfig::STB
                      ${DRACO_LIBRARY} ${MESHOPT_LIBRARY} ${EMBREE_LIBRARY} OpenMP::OpenMP_C m)

add_library(lumat SHARED ${SIMD_OBJECTS})
target_include_directories(lumat PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(lumat PRIVATE lumat_objects)
target_link_options(lumat PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

# The program can link to the public functions only.
add_executable(lumat_program ${PROGRAM_SOURCES} page_files.c)
target_include_directories(lumat_program PRIVATE src)
target_compile_definitions(lumat_program PRIVATE LUMAT_FONT="$<$<BOOL:${LUMAT_FONT}>:${FONT_PATH}>")
target_link_libraries(lumat_program PRIVATE lumat PkgConfig::JANSSON PkgConfig::STB PkgConfig::HTTP
                      Threads::Threads m)
set_target_properties(lumat_program PROPERTIES OUTPUT_NAME lumat INTERPROCEDURAL_OPTIMIZATION OFF)

include(cmake/ofx.cmake)
include(cmake/install.cmake)

if(LUMAT_TESTS)
    # The same code with nothing hidden, for the unit tests and benchmarks.
    add_library(lumat_inside SHARED ${SIMD_OBJECTS})
    target_link_libraries(lumat_inside PUBLIC lumat_objects)
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
