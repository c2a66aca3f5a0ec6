/// Plugins that a config lists as source files. Most of these are a few lines that compile at once,
/// and show what was built in the ABI version for which they are refused.
#include "support/jobs.hpp"

namespace convoy::test {

namespace {

std::string pluginOfVersion(const std::string& expression) {
  return R"(extern "C" [[gnu::visibility("default")]] const void* convoyPlugin() { static const int abi = )" +
         expression + "; return &abi; }\n";
}

/// What `convoy check` says of a config in the folder `job` that lists this plugin.
std::string checkPlugin(const Folder& folder, const std::string& plugin) {
  folder.write("job/job.toml", "plugins = [" + plugin + "]\nsource.type = 'WordSource'");
  const Outcome outcome = folder.run("convoy check job/job.toml");
  EXPECT_EQ(outcome.status, 2);
  return outcome.err;
}

}  // namespace

TEST(SourcePlugin, IsCompiledAgainOnlyIfItOrAHeaderChanges) {
  const Folder folder;
  folder.write("my code/abi.hpp", "constexpr int abi = 907;");
  folder.write("my code/it's.cpp",
               "#include \"abi.hpp\"\nextern \"C\" [[gnu::visibility(\"default\")]] const void* "
               "convoyPlugin() { return &abi; }");
  const std::string command = "convoy list --plugins \"my code/it's.cpp\"";
  EXPECT_THAT(folder.run(command).err, AllOf(HasSubstr("compiling"), HasSubstr("ABI version 907")));
  EXPECT_THAT(folder.run("touch my*/*; " + command).err,
              AllOf(Not(HasSubstr("compiling")), HasSubstr("ABI version 907")));
  folder.write("my code/abi.hpp", "constexpr int abi = 908;");
  EXPECT_THAT(folder.run(command).err, AllOf(HasSubstr("compiling"), HasSubstr("ABI version 908")));
}

TEST(SourcePlugin, FollowsWhateverTheCompilerAndTheLinkerWouldFindNow) {
  const Folder folder;
  folder.write("job/p.cpp", R"(#include "k.hpp"
#if __has_include("extra.hpp")
#define EXTRA 500
#else
#define EXTRA 0
#endif
int thousands();
)" + pluginOfVersion("k + EXTRA + thousands()"));
  folder.write("job/job.toml", R"(
      plugins = [{sources = ["p.cpp"], flags = ["-isystem", "system", "-L."], libraries = ["mine"]}]
      source.type = "WordSource")");
  const std::string library = " >lib.cpp; ${CXX:-g++} -fPIC -c lib.cpp; ar rc libmine.a lib.o; ";
  const std::vector<std::pair<std::string, int>> changes{
      {"mkdir system a b; echo 'int k = 1;' >system/k.hpp; echo 'int thousands() { return 1000; "
       "}'" +
           library,
       1001},
      {"echo 'int k = 2;' >system/k.hpp; ", 1002},
      {"echo 'int k = 3;' >a/k.hpp; echo 'int k = 4;' >b/k.hpp; CPATH=a ", 1003},
      {"CPATH=b ", 1004},
      {"echo 'int k = 5;' >job/k.hpp; ", 1005},
      {"touch job/extra.hpp; ", 1505},
      {"echo 'int thousands() { return 2000; }'" + library, 2505},
      {"truncate -s 5000 $XDG_CACHE_HOME/convoy/*/*.so; ", 2505},
      {"truncate -s 0 $XDG_CACHE_HOME/convoy/*/*.so; ", 2505}};
  for (const auto& [change, value] : changes) {
    EXPECT_THAT(folder.run(change + "convoy check job/job.toml").err,
                HasSubstr("ABI version " + std::to_string(value)))
        << change;
  }
}

TEST(SourcePlugin, ALibraryThatIsCutShortOrRebuiltAfterLoadingIsRefused) {
  const Folder folder;
  EXPECT_THAT(folder.run("head -c 20000 $MODULES >cut.so; convoy list --plugins cut.so").err,
              HasSubstr("cut.so is cut short"));

  folder.write("p.cpp", "#include <convoy/producer.hpp>\n");
  folder.must("convoy list --plugins p.cpp; cp $XDG_CACHE_HOME/convoy/*/*.so p.so");
  detail::Registry().load(folder / "p.so");
  detail::Registry().load(folder / "p.so");
  folder.must("cp p.so new.so; mv new.so p.so");
  EXPECT_THAT([&] { detail::Registry().load(folder / "p.so"); },
              testing::ThrowsMessage<Error>(HasSubstr("has changed since this process loaded it")));
}

TEST(SourcePlugin, IsTheSameWithThePrecompiledHeaderThatItsFirstBuildLeaves) {
  const Folder folder;
  folder.must(R"(convoy new Fit; mv Fit/fit.cu Fit/fit.cpp; sed -i s/fit.cu/fit.cpp/ Fit/fit.toml
                 echo '#include <convoy/producer.hpp>' >>Fit/fit.cpp)");
  folder.write("verbose", "#!/bin/sh\nexec ${REAL_CXX:-g++} -H \"$@\"");
  const std::string run = "REAL_CXX=$CXX CXX=./verbose convoy run Fit/fit.toml";
  const auto identity = [&] {
    return folder.must("basename $XDG_CACHE_HOME/convoy/*/source-*.so | cut -d. -f1");
  };
  EXPECT_THAT(folder.run("chmod +x verbose; " + run).err, Not(HasSubstr("producer.hpp.gch")));
  const std::string first = identity(), output = folder.read("fit_output.csv");

  const Outcome again =
      folder.run("rm fit_output.csv $XDG_CACHE_HOME/convoy/*/source-*.so; " + run);
  EXPECT_THAT(again.err, testing::ContainsRegex("! [^ ]*producer.hpp.gch"));
  EXPECT_EQ(folder.read("fit_output.csv"), output);
  EXPECT_EQ(identity(), first);
}

TEST(SourcePlugin, ThatIsSavedWhileItCompilesIsCompiledAgain) {
  const Folder folder;
  folder.write(
      "p.cpp",
      R"(extern "C" [[gnu::visibility("default")]] const void* convoyPlugin() { static const int abi = 7; return &abi; })");
  folder.write(
      "slow",
      "#!/bin/sh\ng++ \"$@\"; case \"$*\" in *' -'[ME]' '*) exit; esac; sleep 0.1; if grep -q "
      "7 p.cpp; then sed -i s/7/8/ p.cpp; fi");
  EXPECT_THAT(folder.run("chmod +x slow; CXX=./slow convoy list --plugins p.cpp").err,
              HasSubstr("ABI version 8"));
}

TEST(SourcePlugin, ACacheThatCannotBeMadeIsNamed) {
  const Folder folder;
  const Outcome outcome =
      folder.run("touch p.cpp; XDG_CACHE_HOME=p.cpp convoy list --plugins p.cpp");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("XDG_CACHE_HOME names another place"));
}

TEST(SourcePlugin, TakesSourcesFlagsFoldersAndLibrariesAndFollowsEach) {
  const Folder folder;
  folder.write("job/main.cpp", "#include <ones.hpp>\nint hundreds(); int thousands();\n" +
                                   pluginOfVersion("ones + TENS + hundreds() + thousands()"));
  folder.write("job/more.cpp", "int hundreds() { return 300; }");
  folder.write("job/my include/ones.hpp", "constexpr int ones = 1;");
  folder.write("job/other/ones.hpp", "constexpr int ones = 5;");
  const auto buildLibrary = [&](const std::string& value) {
    folder.write("lib.cpp", "int thousands() { return " + value + "; }");
    folder.must("${CXX:-g++} -fPIC -c lib.cpp && ar rc job/libmine.a lib.o");
  };
  const auto check = [&](const std::string& tens, const std::string& includes) {
    return checkPlugin(folder, "{sources = ['main.cpp', 'more.cpp'], flags = ['-DTENS=" + tens +
                                   "'], includes = ['" + includes +
                                   "'], libraries = ['libmine.a', 'm']}");
  };
  buildLibrary("4000");
  EXPECT_THAT(check("20", "my include"), HasSubstr("ABI version 4321"));
  EXPECT_THAT(check("20", "my include"), AllOf(HasSubstr("4321"), Not(HasSubstr("compiling"))));
  EXPECT_THAT(check("(10 * 6)", "my include"), HasSubstr("ABI version 4361"));
  EXPECT_THAT(check("20", "other"), HasSubstr("ABI version 4325"));
  folder.write("job/more.cpp", "int hundreds() { return 700; }");
  EXPECT_THAT(check("20", "other"), HasSubstr("ABI version 4725"));
  buildLibrary("8000");
  EXPECT_THAT(check("20", "other"), HasSubstr("ABI version 8725"));
}

TEST(SourcePlugin, HasLineInformation) {
  const Folder folder;
  folder.write("job/fit.cpp", pluginOfVersion("0"));
  checkPlugin(folder, "'fit.cpp'");
  EXPECT_THAT(folder.must("objdump -dl $(find $XDG_CACHE_HOME -name '*.so')"),
              HasSubstr("fit.cpp:1"));
}

TEST(SourcePlugin, AMissingSymbolNamesTheFileAndTheCure) {
  const Folder folder;
  folder.write("job/fit.cpp", "int layers(float);\n" + pluginOfVersion("layers(1)"));
  EXPECT_THAT(checkPlugin(folder, "'fit.cpp'"),
              AllOf(HasSubstr("fit.cpp uses 'layers(float)', which is defined nowhere"),
                    HasSubstr("libraries = "), Not(HasSubstr(".so"))));
}

TEST(SourcePlugin, AMistakeInItsTableIsNamed) {
  const Folder folder;
  folder.write("job/fit.cpp", pluginOfVersion("0"));
  const std::map<std::string, std::string> messages{
      {"{source = ['fit.cpp']}", "unknown key 'source'; did you mean 'sources'"},
      {"{flags = ['-O1']}", "a table needs sources"},
      {"{sources = ['fit.so']}", "which is no .cu or .cpp file"},
      {"{sources = ['fit.cpp', 'lost.cpp']}", "lost.cpp does not exist"},
      {"{sources = ['fit.cpp'], flags = [3]}", "flags must be"},
      {"{sources = ['fit.cpp'], libraries = ['lost']}", "-llost"}};
  for (const auto& [plugin, message] : messages)
    EXPECT_THAT(checkPlugin(folder, plugin), AllOf(HasSubstr("job.toml:1"), HasSubstr(message)));
}

TEST(SourcePlugin, ADeviceFunctionIsRefusedWithoutAGpu) {
  if (!builtWithCuda()) GTEST_SKIP() << "Convoy was built without CUDA";
  const Folder folder;
  folder.write("clear.cu", R"(
      #include <convoy/producer.hpp>
      CONVOY_TABLE(Hits, (float, energy));
      __device__ void clear(int i, Hits::View hits) { hits.energy[i] = 0; }
      struct Clear : convoy::Producer {
        DeviceOutput<Hits> hits{this, "hits", ""};
        void produce(convoy::Event&, convoy::ScopedContext& gpu) const { gpu.forEach<clear>(1, gpu.create(hits, 1)); }
      };
      CONVOY_MODULE(Clear, "");)");
  folder.write("job.toml", R"(
      plugins = ["clear.cu"]
      source = {type = "WordSource", events = 2}
      modules.clear.type = "Clear"
      modules.out = {type = "CsvWriter", table = "clear", file = "out.csv"})");
  for (const std::string device : {"cpu", "simulated"}) {
    const Outcome outcome = folder.run("convoy run job.toml --device " + device);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("only a GPU can run a __device__ function, which 'clear'"));
  }
}

TEST(SourcePlugin, CublasOnTheMergedStreamRunsUnmerged_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Folder folder;
  folder.write("scale.cpp", R"(
      #include <cublas_v2.h>
      #include <convoy/producer.hpp>
      CONVOY_TABLE(Hits, (float, energy));
      struct Blas {
        Blas() { cublasCreate(&handle); }
        ~Blas() { cublasDestroy(handle); }
        cublasHandle_t handle = nullptr;
      };
      struct Scale : convoy::CudaProducer {
        DeviceOutput<Hits> hits{this, "hits", ""};
        SlotState<Blas> blas{this};
        void produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
          const float factor = 2, number = event.number();
          float* energy = gpu.create(hits, 1).raw().energy;
          cudaMemcpyAsync(energy, &number, sizeof number, cudaMemcpyDefault, gpu.mergedStream());
          cublasSetStream(event.state(blas).handle, gpu.mergedStream());
          cublasSscal(event.state(blas).handle, 1, &factor, energy, 1);
        }
      };
      CONVOY_MODULE(Scale, "");)");
  folder.write("job.toml", R"(
      plugins = [{sources = ["scale.cpp"], libraries = ["cublas"]}]
      source = {type = "WordSource", events = 3}
      modules.scale.type = "Scale"
      modules.out = {type = "CsvWriter", table = "scale", file = "out.csv"})");
  const Outcome outcome = folder.run("convoy run job.toml");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(folder.read("out.csv"), "event,energy\n0,0\n1,2\n2,4\n");
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("not merged in 'scale': libcublas.so"));
}

namespace {

struct CopyInCpp : Folder {
  CopyInCpp() {
    write("copy.cpp", R"(
      #include <cuda_runtime.h>
      #include <convoy/producer.hpp>
      CONVOY_TABLE(Hits, (int, channel));
      struct Copy : convoy::CudaProducer {
        DeviceOutput<Hits> hits{this, "hits", ""};
        void produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
          int channel = 7;
          cudaMemcpy(&channel, gpu.zeros<int>(1).raw(), sizeof channel, cudaMemcpyDeviceToHost);
          channel += event.number();
          cudaMemcpy(gpu.create(hits, 1).raw().channel, &channel, sizeof channel, cudaMemcpyDefault);
        }
      };
      CONVOY_MODULE(Copy, "");)");
    write("job.toml", R"(
      plugins = ["copy.cpp"]
      source = {type = "WordSource", events = 3}
      modules.copy.type = "Copy"
      modules.out = {type = "CsvWriter", table = "copy", file = "out.csv"})");
  }
};

}  // namespace

TEST(SourcePlugin, ACppFileThatCallsCudaCompilesAndLoads) {
  if (!builtWithCuda()) GTEST_SKIP() << "Convoy was built without CUDA";
  EXPECT_THAT(CopyInCpp().must("convoy list --plugins copy.cpp"), HasSubstr("Copy"));
}

TEST(SourcePlugin, ACudaProducerInACppFileIsMerged_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const CopyInCpp folder;
  folder.must("convoy run job.toml --batch 3 --report report.json");
  EXPECT_EQ(folder.read("out.csv"), "event,channel\n0,0\n1,1\n2,2\n");
  EXPECT_THAT(folder.read("report.json"),
              AllOf(HasSubstr(R"("launches":3,)"), HasSubstr(R"("unmerged":[])")));
}

}  // namespace convoy::test
