# All that Convoy needs to build and to run its tests, from conda-forge and without root rights.
# 'scripts/conda COMMAND' makes this environment and runs a command in it.
name: convoy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=14
  - gxx=14
  - conda-gcc-specs
  - cmake>=3.25
  - ninja
  - libboost-devel>=1.81
  - tbb-devel
  - tomlplusplus
  - fmt
  - libarchive
  - libcurl
  - isa-l
  - zlib
  - zstd
  - hdf5=*=nompi*
  - openmpi
  # For the tests.
  - gtest
  - gmock
  - fastjet-cxx-devel
  - hepmc3
  - h5py
  - git
  - graphviz
  - libxml2
  - make
  - xz
  - bzip2
  - openssl
