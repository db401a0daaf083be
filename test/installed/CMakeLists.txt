cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES C CXX)
find_package(ndcuda 0.1 REQUIRED)

add_executable(cmake_c fields.c)
target_link_libraries(cmake_c ndcuda::ndcuda)
add_executable(cmake_static fields.c)
target_link_libraries(cmake_static ndcuda::static)

add_executable(cmake_cxx macros.c)
set_source_files_properties(macros.c PROPERTIES LANGUAGE CXX)
target_compile_features(cmake_cxx PRIVATE cxx_std_17)
target_link_libraries(cmake_cxx ndcuda::ndcuda)
