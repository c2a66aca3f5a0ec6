#include <array>
#include <atomic>
#include <deque>
#include <fcntl.h>
#include <future>
#include <hdf5.h>
#include <unistd.h>

#include <convoy/error.hpp>

#include "bench/cuda_check.hpp"
#include "bench/hand_columns.hpp"
#include "bench/measure.hpp"

namespace convoy::bench {

#ifdef __CUDACC__
namespace {

/// A chunk here is two of the file's, whose checksums are not verified.
constexpr std::size_t storedRows = 32768, chunkRows = 2 * storedRows, momenta = 8;
constexpr std::array pairColumns{"e1", "px1", "py1", "pz1", "e2", "px2", "py2", "pz2", "q1", "q2"};
constexpr int massBins = 62;

/// One chunk of each column.
struct PairChunk {
  std::array<std::array<double, chunkRows>, momenta> p;
  std::array<std::array<int, chunkRows>, 2> q;
};
using Addresses = std::array<haddr_t, pairColumns.size()>;

__global__ void fillMasses(const PairChunk* pairs, int rows, unsigned long long* bins) {
  __shared__ unsigned own[massBins];  // NOLINT(*-c-arrays)
  if (threadIdx.x < massBins) own[threadIdx.x] = 0;
  __syncthreads();
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < rows && (pairs->q[0][i] > 0) != (pairs->q[1][i] > 0)) {
    const auto& p = pairs->p;
    const double e = p[0][i] + p[4][i], x = p[1][i] + p[5][i], y = p[2][i] + p[6][i],
                 z = p[3][i] + p[7][i];
    const double mass = sqrt(fmax(e * e - x * x - y * y - z * z, 0.0));
    ::atomicAdd(&own[static_cast<int>(fmin(fmax(mass - 59, 0.0), massBins - 1.0))], 1);
  }
  __syncthreads();
  if (threadIdx.x < massBins && own[threadIdx.x] > 0)
    ::atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

struct ChunkBuffer {
  ChunkBuffer() {
    checkCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    checkCuda(cudaMallocHost(&host, sizeof *host));
    checkCuda(cudaMalloc(&device, sizeof *device));
  }
  ChunkBuffer(const ChunkBuffer&) = delete;
  ChunkBuffer& operator=(const ChunkBuffer&) = delete;
  ~ChunkBuffer() {
    cudaFree(device);
    cudaFreeHost(host);
    cudaStreamDestroy(stream);
  }

  cudaStream_t stream = nullptr;
  PairChunk *host = nullptr, *device = nullptr;
};

class PairFile {
 public:
  explicit PairFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY)) {
    const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    for (std::size_t column = 0; column < pairColumns.size(); ++column) {
      const std::string name = std::string("tables/pairs/columns/") + pairColumns[column];
      const hid_t dataset = H5Dopen2(file, name.c_str(), H5P_DEFAULT),
                  space = H5Dget_space(dataset);
      rows_ = H5Sget_simple_extent_npoints(space);
      chunks_.resize((rows_ + storedRows - 1) / storedRows);
      for (hsize_t chunk = 0, bytes = 0; chunk < chunks_.size(); ++chunk) {
        const hsize_t first = chunk * storedRows;
        H5Dget_chunk_info_by_coord(dataset, &first, nullptr, &chunks_[chunk][column], &bytes);
        require(bytes == storedRows * (column < momenta ? 8 : 4) + 4, "the size of a chunk");
      }
      H5Sclose(space);
      H5Dclose(dataset);
    }
    H5Fclose(file);
    checkCuda(cudaMalloc(&bins_, massBins * sizeof *bins_));
  }
  PairFile(const PairFile&) = delete;
  PairFile& operator=(const PairFile&) = delete;
  ~PairFile() {
    cudaFree(bins_);
    close(descriptor_);
  }

  std::vector<std::int64_t> histogram(int threads) {
    while (std::ssize(buffers_) < 2L * threads) buffers_.emplace_back();
    checkCuda(cudaMemset(bins_, 0, massBins * sizeof *bins_));
    checkCuda(cudaDeviceSynchronize());
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers;
    workers.reserve(threads);
    for (std::size_t thread = 0; std::cmp_less(thread, threads); ++thread) {
      workers.push_back(std::async(std::launch::async, [&, thread] {
        for (std::size_t turn = 0, chunk = 0; (chunk = next++) * chunkRows < rows_; ++turn)
          process(chunk, buffers_[2 * thread + turn % 2]);
      }));
    }
    for (auto& worker : workers) worker.get();
    checkCuda(cudaDeviceSynchronize());
    std::vector<std::int64_t> entries(massBins);
    checkCuda(cudaMemcpy(entries.data(), bins_, massBins * sizeof *bins_, cudaMemcpyDeviceToHost));
    return entries;
  }

 private:
  void process(std::size_t chunk, const ChunkBuffer& buffer) const {
    checkCuda(cudaStreamSynchronize(buffer.stream));
    const auto read = [&](auto& values, std::size_t column) {
      constexpr ssize_t bytes = sizeof values / 2;
      for (std::size_t half = 0; half < 2 && 2 * chunk + half < chunks_.size(); ++half) {
        const auto address = static_cast<off_t>(chunks_[2 * chunk + half][column]);
        require(pread(descriptor_, &values[half * storedRows], bytes, address) == bytes,
                "reading a chunk");
      }
    };
    for (std::size_t column = 0; column < momenta; ++column) read(buffer.host->p[column], column);
    read(buffer.host->q[0], momenta);
    read(buffer.host->q[1], momenta + 1);
    checkCuda(cudaMemcpyAsync(buffer.device, buffer.host, sizeof(PairChunk), cudaMemcpyHostToDevice,
                              buffer.stream));
    const auto rows = static_cast<int>(std::min(chunkRows, rows_ - chunk * chunkRows));
    fillMasses<<<(rows + 255) / 256, 256, 0, buffer.stream>>>(buffer.device, rows, bins_);
  }

  int descriptor_;
  std::size_t rows_ = 0;
  std::vector<Addresses> chunks_;
  std::deque<ChunkBuffer> buffers_;
  unsigned long long* bins_ = nullptr;
};

}  // namespace

MassHistogram columnsByHand(const std::string& file) {
  return
      [pairs = std::make_shared<PairFile>(file)](int threads) { return pairs->histogram(threads); };
}

#else

MassHistogram columnsByHand(const std::string& /*file*/) { throw Error("built without CUDA"); }

#endif

}  // namespace convoy::bench
