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

TEST(ConvoyNvcc, FindsWritesToVariablesByEveryRoute) {
  if (!builtWithCuda()) GTEST_SKIP() << "Convoy was built without CUDA";
  const std::string start = "static __device__ int kept[4]; ", kernel = R"(extern "C" __global__ )";
  const std::string writes = "k\nk$unmerged71\n";
  EXPECT_EQ(kernelsFrom(start + kernel + "void k(int* p) { kept[*p] = kept[0] + 1; }", "-rdc=true"),
            writes);
  EXPECT_EQ(kernelsFrom(start + "__constant__ int* first = kept; __device__ int last; " + kernel +
                            "void k(int* p) { first[*p] = 1; }",
                        ""),
            writes);
  EXPECT_EQ(kernelsFrom(start + kernel + "void k(int** p) { *p = kept; }", ""), writes);
  EXPECT_THAT(kernelsFrom("#include <cstdio>\n__device__ int table[4]; " + kernel +
                              R"(void k(int* p) { printf("%d", *p = table[*p]); })",
                          "-rdc=true"),
              HasSubstr("k$merged3_1"));
}

}  // namespace convoy::test
