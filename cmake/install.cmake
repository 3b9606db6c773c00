# What `cmake --install`, CPack and pip deliver.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lumat PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD) # A wheel cannot hold the links of a versioned library.
    set_target_properties(lumat_program PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
    install(TARGETS lumat lumat_program RUNTIME DESTINATION lumat/bin LIBRARY DESTINATION lumat/lib)
    set_target_properties(lumat_worker PROPERTIES INSTALL_RPATH $ORIGIN/../../../../../lib)
    install(TARGETS lumat_node lumat_worker DESTINATION lumat/OFX/Plugins/${OFX_BINARIES})
    if(LUMAT_FONT)
        install(FILES ${LUMAT_FONT} RENAME captions.ttf DESTINATION lumat/share)
    endif()
    return()
endif()

set_target_properties(lumat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
set_target_properties(lumat_program PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS lumat_program)
install(TARGETS lumat EXPORT lumat INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lumat TYPE INCLUDE)

# Hosts look in /usr/OFX/Plugins, and not under /usr/local, so that prefix gets a link there.
file(RELATIVE_PATH worker_to_lib ${CMAKE_INSTALL_PREFIX}/OFX/Plugins/${OFX_BINARIES} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lumat_worker PROPERTIES INSTALL_RPATH $ORIGIN/${worker_to_lib})
install(TARGETS lumat_node lumat_worker DESTINATION OFX/Plugins/${OFX_BINARIES})
install(CODE [[
    if(CMAKE_INSTALL_PREFIX STREQUAL /usr/local AND NOT EXISTS $ENV{DESTDIR}/usr/OFX/Plugins/lumat.ofx.bundle)
        file(MAKE_DIRECTORY $ENV{DESTDIR}/usr/OFX/Plugins)
        file(CREATE_LINK /usr/local/OFX/Plugins/lumat.ofx.bundle $ENV{DESTDIR}/usr/OFX/Plugins/lumat.ofx.bundle SYMBOLIC)
    endif()
]])

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lumat)
write_basic_package_version_file(lumat-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT lumat NAMESPACE lumat:: FILE lumat-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/lumat-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH PKGCONFIG_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/lumat.pc.in lumat.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lumat.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CMAKE_CROSSCOMPILING) # The program writes its own man page.
    add_custom_command(OUTPUT lumat.1 DEPENDS lumat_program cmake/man-page
                       COMMAND ${PROJECT_SOURCE_DIR}/cmake/man-page $<TARGET_FILE:lumat_program> >lumat.1)
    add_custom_target(man_page ALL DEPENDS lumat.1)
    install(FILES ${PROJECT_BINARY_DIR}/lumat.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES cmake/completion.bash RENAME lumat
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES python/lumat_nuke.py DESTINATION ${CMAKE_INSTALL_DATADIR}/lumat/nuke)
install(DIRECTORY python/lumat_binding DESTINATION ${CMAKE_INSTALL_DATADIR}/lumat/nuke PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lumat developers")
set(CPACK_PACKAGE_DESCRIPTION "Dual photography and light-stage relighting, as a program and a C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "xdg-utils, fonts-open-sans")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
