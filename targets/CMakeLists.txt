add_subdirectory(portable)
