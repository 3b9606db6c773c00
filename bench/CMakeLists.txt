add_executable(relight_bandwidth relight_bandwidth.c)
target_link_libraries(relight_bandwidth PRIVATE lumat_inside)

add_executable(set_weights set_weights.c)
target_link_libraries(set_weights PRIVATE lumat_inside)
target_compile_definitions(set_weights PRIVATE DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data")

add_executable(render_lattice render_lattice.c)
target_link_libraries(render_lattice PRIVATE lumat_inside)
