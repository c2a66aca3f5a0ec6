/// The manual says what the code does.
#include <convoy/services/plugin_notes.hpp>

#include "config/job_options.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

fs::path repository() { return fs::canonical(configFolder()).parent_path(); }

std::vector<std::string> blocksOf(const fs::path& page, const std::string& language) {
  const std::string text = contentsOf(page), fence = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t at = 0; (at = text.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

std::string withoutSpace(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return text;
}

std::vector<fs::path> pages() {
  std::vector pages{repository() / "README.md"};
  for (const auto& entry : fs::directory_iterator(repository() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry);
  }
  return pages;
}

}  // namespace

// A block that begins with "// From PATH" quotes a file that is built anyway. The others of a page
// are one source file.
TEST(Docs, AllCodeCompiles) {
  const Folder folder;
  int compiled = 0;
  for (const fs::path& page : pages()) {
    std::string source;
    for (const std::string& block : blocksOf(page, "cpp")) {
      constexpr std::string_view quote = "// From ";
      if (const std::size_t end = block.find('\n'); block.starts_with(quote)) {
        EXPECT_THAT(
            withoutSpace(contentsOf(repository() / block.substr(quote.size(), end - quote.size()))),
            HasSubstr(withoutSpace(block.substr(end))))
            << page;
      } else {
        source += block;
      }
    }
    if (source.empty() || (!builtWithCuda() && source.find("<<<") != std::string::npos)) continue;
    folder.write("page.cu", source);
    const Outcome outcome = folder.run("convoy list --plugins page.cu");
    EXPECT_EQ(outcome.status, 0) << page << "\n" << outcome.err;
    ++compiled;
  }
  EXPECT_GE(compiled, 2);
}

TEST(Docs, ThePortedProducerRunsMerged_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Folder folder;
  const fs::path page = repository() / "docs/cuda-code.md";
  folder.write("shares.cu", blocksOf(page, "cpp").at(0) + blocksOf(page, "cpp").at(1));
  folder.write("job.toml", blocksOf(page, "toml").at(0));
  folder.write("pixels.csv", "event,adc\n1,10\n1,30\n2,7\n3,4\n3,4\n");
  folder.must("convoy run job.toml --batch 3 --report report.json");
  EXPECT_EQ(folder.read("shares.csv"), "event,share\n1,0.25\n1,0.75\n2,1\n3,0.5\n3,0.5\n");
  EXPECT_THAT(folder.read("report.json"),
              AllOf(HasSubstr(R"("launches":5,)"), HasSubstr(R"("unmerged":[])")));
}

TEST(Docs, TheOwnFormatIsWrittenReadInPiecesInspectedAndMerged) {
  const Folder folder;
  const fs::path page = repository() / "docs/own-formats.md";
  folder.write("samples.cpp", blocksOf(page, "cpp").at(0));
  folder.write("job.toml", R"(plugins = ["samples.cpp"]
      source = {type = "SampleSource", files = ["[ab].bin"]}
      modules.out = {type = "SampleWriter", table = "source", file = "out.bin"})");
  folder.write("a.bin", std::string("SAMPLES1\1\0abcd\0\0", 16));
  folder.write("b.bin", std::string("SAMPLES1\2\0abcdefgh", 18));
  EXPECT_THAT(folder.must(blocksOf(page, "sh").at(0)), HasSubstr("2 events, for SampleSource"));
  EXPECT_EQ(folder.read("all.bin"), folder.read("a.bin") + folder.read("b.bin").substr(8));
  folder.must(
      "for flag in --quiet --resume; do convoy run job.toml $flag; cmp out.bin all.bin; done");
}

TEST(Docs, TheLinesOfH5pyReadAFile) {
  const Folder folder;
  folder.write("read.py", blocksOf(repository() / "docs/formats.md", "python").at(0));
  folder.write("jets.h5", contentsOf(testFolder() / "data/format_1.h5"));
  EXPECT_THAT(folder.must("$PYTHON read.py"), testing::StartsWith("0 [57.4585767 "));
}

TEST(Docs, TheConfigReferenceHasEveryKey) {
  const std::string reference = contentsOf(repository() / "docs/config.md") +
                                contentsOf(repository() / "docs/modules.md") +
                                contentsOf(repository() / "docs/expressions.md") +
                                contentsOf(repository() / "docs/histograms.md");
  const auto expectKeys = [&](const auto& members) {
    for (const auto* member : members) {
      if (!member->name.empty()) {
        EXPECT_THAT(reference, HasSubstr("`" + member->name + "`"));
      }
    }
  };
  expectKeys(detail::JobOptions().convoyParameters);
  detail::Registry registry;
  registry.loadDefaults({});
  registry.loadExamples();
  for (const PluginNotes& plugin : pluginNotes()) {
    if (plugin.isBuilt()) registry.loadOptionalFor(plugin.source);
  }
  for (const auto& [name, known] : registry.modules()) {
    EXPECT_THAT(reference, HasSubstr("`" + name + "`"));
    if (known.origin.ends_with("examples.so")) continue;
    const auto module = known.type->make();
    expectKeys(module->convoyParameters);
    expectKeys(module->convoyInputs);
  }
}

TEST(Docs, EveryShippedConfigIsValid) {
  const Folder folder;
  const Outcome outcome = folder.run(
      "for config in $CONFIG/*.toml $CONFIG/bench/*.toml; do\n"
      "  [[ $config =~ blocking|chain_raw|chain_plain|cublas|adl|analysis ]] || convoy check "
      "$config\ndone");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Docs, OneTaskOfTheSlurmFileRunsTheSameShareWhenItIsSubmittedAlone) {
  const Folder folder;
  folder.write("convoy", "#!/bin/sh\necho \"$@\"\n");
  EXPECT_THAT(
      folder.must(
          "chmod +x convoy; PATH=.:$PATH SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_COUNT=1 bash " +
          (repository() / "docs/farm/slurm.sh").string()),
      HasSubstr("--shard 0/10 "));
}

}  // namespace convoy::test
