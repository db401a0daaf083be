cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES C CXX)

# A request for the first release finds this one, and a request for a later one does not.
find_package(ndcuda 99 QUIET)
if(ndcuda_FOUND)
  message(FATAL_ERROR "ndcuda ${ndcuda_VERSION} was taken for version 99")
endif()
find_package(ndcuda 0.1 REQUIRED)

add_executable(cmake_c fields.c)
target_link_libraries(cmake_c ndcuda::ndcuda)
add_executable(cmake_static fields.c)
target_link_libraries(cmake_static ndcuda::static)

# check-install also runs this one with no compiler and no fields.cu.
ndcuda_add_bundle(kernels FOR cpu DEPENDS fields.cu WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND cmake_c)
add_executable(cmake_shipped fields.c)
target_link_libraries(cmake_shipped kernels ndcuda::static)

add_executable(cmake_cxx macros.c)
set_source_files_properties(macros.c PROPERTIES LANGUAGE CXX)
target_compile_features(cmake_cxx PRIVATE cxx_std_17)
target_link_libraries(cmake_cxx ndcuda::ndcuda)

if(EXISTS "${ndcuda_PREFIX}/include/ndcuda_mpi.h")
  find_package(ndcuda REQUIRED COMPONENTS mpi)
  add_executable(cmake_mpi heat_mpi.c)
  target_link_libraries(cmake_mpi ndcuda::mpi)
  add_executable(cmake_mpi_static heat_mpi.c)
  target_link_libraries(cmake_mpi_static ndcuda::mpi_static)
endif()
