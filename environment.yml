# Every dependency, with no root:  conda env create -f environment.yml && conda activate colltool
name: colltool
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - mpich >=4
  - libhwloc >=2.4
  - libxml2-devel  # These three are for hwloc.pc.
  - liblzma-devel
  - zlib
  - libboost-devel >=1.74
  - cli11
  - elfutils
  - fmt
  - libhwy
  - yaml-cpp
  - nlohmann_json
  - doctest
  - python >=3.9
