atomc_library(arithmetic USES target)

add_subdirectory(amns)
add_subdirectory(points)
