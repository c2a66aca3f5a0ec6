/// What the build does with kernels that can have no twin. The plugin in test/plain has the others.
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// The kernels in an object file of this source, which is compiled as a source plugin's would be.
std::string kernelsFrom(const std::string& source, const std::string& flags) {
  const Folder folder;
  folder.write("kernel.cu", source);
  return folder.must("root='" + detail::installationRoot().string() + "'\n" + R"(
      "$root/libexec/convoy/convoy-nvcc" $(head -1 "$root/share/convoy/cuda.flags") -cubin kernel.cu )" +
                     flags + R"(
      strings -a kernel.cubin | sed -n 's/^.nv.constant0.//p' | LC_ALL=C sort -u)");
}

}  // namespace

TEST(ConvoyNvcc, BuildsWhatNvccBuildsAndLeavesTheReasonInPlaceOfATwin) {
  if (!builtWithCuda()) GTEST_SKIP() << "Convoy was built without CUDA";
  const std::string plain = R"(extern "C" __global__ void k(int* p) { p[blockIdx.x] = 1; })";
  EXPECT_EQ(kernelsFrom(plain, ""), "k\nk$merged3_1\nk$swept3_1\n");
  EXPECT_EQ(kernelsFrom(plain, "-G"), "k\nk$unmerged51\n");
  // The twin declares a register of this name too.
  EXPECT_EQ(
      kernelsFrom(R"(extern "C" __global__ void k() { asm(".reg .b32 %convoy_entry;"); })", ""),
      "k\nk$unmerged60\n");
}

}  // namespace convoy::test
