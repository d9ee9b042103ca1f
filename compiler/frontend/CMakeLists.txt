add_subdirectory(syntax)
add_subdirectory(sema)
