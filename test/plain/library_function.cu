namespace convoy::test {

__device__ int indexFromAnotherFile() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

}  // namespace convoy::test
