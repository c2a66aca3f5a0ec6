/// A batch producer that calls a library once for all events of a batch.
#include <array>
#include <cublas_v2.h>

#include <convoy/batch.hpp>
#include <convoy/particles.hpp>

namespace convoy::examples {

inline void checkBlas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

struct BlasHandle {
  BlasHandle() { checkBlas(cublasCreate(&handle)); }
  BlasHandle(const BlasHandle&) = delete;
  BlasHandle& operator=(const BlasHandle&) = delete;
  ~BlasHandle() { cublasDestroy(handle); }

  cublasHandle_t handle = nullptr;
};

CONVOY_KERNEL void copyCode(int i, Particles::ConstView in, Particles::View out) {
  out.pdg_id[i] = in.pdg_id[i];
}

struct BoostParticles : CudaBatchProducer {
  DeviceInput<Particles> input{this, "particles", "The particles"};
  DeviceOutput<Particles> output{this, "particles", "The same, boosted along the beam"};
  Parameter<double> rapidity{this, "rapidity", required, "What is added to each rapidity"};
  CardState<BlasHandle> blas;

  void produce(EventBatch& /*batch*/, BatchContext& gpu) const {
    const auto [particles, offsets] = gpu.read(input);
    const auto boosted = gpu.create(output, offsets);
    const int rows = particles.capacity();
    if (rows == 0) return;
    gpu.forEach<copyCode>(rows, particles, boosted);

    const double c = std::cosh(*rapidity), s = std::sinh(*rapidity), one = 1, zero = 0;
    const auto boost =
        gpu.upload(std::array<double, 16>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, c, s, 0, 0, s, c});
    // Columns of one width lie at equal distances, so px, py, pz and energy are a matrix already.
    const Particles::ConstView in = particles.raw();
    const Particles::View out = boosted.raw();
    cublasHandle_t handle = gpu.state(blas).handle;
    checkBlas(cublasSetStream(handle, gpu.stream()));
    checkBlas(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, 4, 4, &one, in.px,
                          static_cast<int>(in.py - in.px), boost.raw(), 4, &zero, out.px,
                          static_cast<int>(out.py - out.px)));
  }
};
CONVOY_MODULE(BoostParticles, "Example: a Lorentz boost, as one call of cuBLAS for each batch");

}  // namespace convoy::examples
