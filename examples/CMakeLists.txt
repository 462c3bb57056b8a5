# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/starmg/is && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(starmg_examples C)
find_package(StarMG 0.1 REQUIRED)

add_executable(milc_host milc_host.c)
target_link_libraries(milc_host StarMG::starmg m)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(cuda_host cuda_host.cu)
  target_link_libraries(cuda_host StarMG::starmg)
endif()
