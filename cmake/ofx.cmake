# The OpenFX bundle: a plug-in that links to libc alone, and beside it the worker that has the library.
string(REPLACE "_" "-" architecture Linux-${CMAKE_SYSTEM_PROCESSOR})
set(OFX_BINARIES lumat.ofx.bundle/Contents/${architecture})
file(GLOB node_sources CONFIGURE_DEPENDS src/app/ofx/node/*.c)
file(GLOB worker_sources CONFIGURE_DEPENDS src/app/ofx/worker/*.c)

add_library(lumat_node MODULE ${node_sources})
target_link_options(lumat_node PRIVATE LINKER:--as-needed)
target_link_libraries(lumat_node PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(lumat_node PROPERTIES OUTPUT_NAME lumat PREFIX "" SUFFIX .ofx C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${OFX_BINARIES})

add_executable(lumat_worker ${worker_sources})
target_link_libraries(lumat_worker PRIVATE lumat OpenMP::OpenMP_C Threads::Threads m)
set_target_properties(lumat_worker PROPERTIES OUTPUT_NAME lumat-worker RUNTIME_OUTPUT_DIRECTORY ${OFX_BINARIES})

foreach(target lumat_node lumat_worker)
    target_include_directories(${target} PRIVATE src)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endforeach()
