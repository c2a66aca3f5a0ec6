// What results say that they cover, and what is refused where they meet.
#include <fmt/format.h>
#include <random>

#include <convoy/services/coverage.hpp>

#include "support/samples.hpp"

namespace convoy::test::coverage {

TEST(Coverage, ARecordIsReadBackAndAnyChangedLetterIsNoticed) {
  const Coverage written{.sample = {{3, -0.1, NAN, {{5e-7, 1}}}},
                         .spans = {{7, 0, 9, {{{5e-7, 1}, 2, 3, true}}, 8}, {UINT64_MAX, 4, 5}},
                         .shards = {{1, 4, 2}},
                         .job = 11,
                         .weights = 12,
                         .lacksBlock = true,
                         .origins = {{9, 2}, {UINT64_MAX, 1}}};
  const std::string text = written.toText();
  EXPECT_EQ(Coverage::fromText(text).toText(), text);
  EXPECT_EQ(Coverage::fromText(text).spans[0].estimate.value().estimatedSumW, 3);
  for (std::size_t place = 0; place < text.size(); ++place) {
    std::string damaged = text;
    damaged[place] ^= 1;
    EXPECT_THROW(Coverage::fromText(damaged), Error) << damaged;
  }
}

TEST(Coverage, EventsCountedTwiceAMissingShardAndOtherKeysAreRefusedInEveryKindOfResult) {
  const BinningFolder folder("plot = 'h.svg'", skimming);
  folder.write("in", toyHepMC(numbered(60)));
  folder.must(R"(
      run() { convoy run h.toml --report r.json --piece-events 5 --output-dir "$@"; }
      for i in 0 1 2; do run s$i in --shard $i/3; done
      run whole in
      gzip <in >packed; run packed. packed
      run other in --shard 2/3 --set 'modules.cut.where=sum(source.px) > 13')");
  for (const std::string name : {"h.csv", "h.svg", "skim.h5", "r.json", ""}) {
    const auto join = [&](const std::string& folders) {
      return name.empty()
                 ? fmt::format("{}{{{}}}/skim.h5", ofSkims, folders)
                 : fmt::format("rm -f all_{0}; convoy merge all_{0} {{{1}}}/{0}", name, folders);
    };
    for (const auto& [folders, cause] : {std::pair("s0,s2", "shard 1/3 is missing"),
                                         {"s0,s1,s2,whole", "counted twice"},
                                         {"whole,packed.", "counted twice"},
                                         {"s0,s1,other", "one config for all"}}) {
      EXPECT_THAT(folder.refusal(join(folders)), HasSubstr(cause)) << join(folders);
      EXPECT_EQ(folder.run(join(folders) + " --force").status, 0) << join(folders);
    }
    folder.must(join("s2,s0,s1"));
    // A wildcard may match only one shard. A job may well read one.
    const Outcome alone =
        folder.run(name.empty() ? std::string(ofSkims) + "s1/skim.h5"
                                : fmt::format("convoy merge one_{0} s1/{0}", name));
    EXPECT_EQ(alone.err.find("shard 0/3 is missing") == std::string::npos, name.empty())
        << alone.err;
    EXPECT_EQ(alone.status == 0, name.empty());
  }
  EXPECT_EQ(folder.read("all_h.csv"), folder.read("whole/h.csv"));

  // What was forced together still knows what it lacks.
  folder.must(
      "convoy merge some.csv s{0,2}/h.csv --force; convoy merge rest.csv some.csv s1/h.csv");
  EXPECT_EQ(folder.read("rest.csv"), folder.read("whole/h.csv"));
}

TEST(Coverage, AMissingShardIsNoticedInFilesThatHaveNoRoomForARecord) {
  const BinningFolder folder("", R"(rows = {type = "CsvWriter", table = "source", file = "rows.csv"}
                                    runs = {type = "RunSummary", file = "runs.csv"})");
  folder.write("in", toyHepMC(numbered(60)));
  folder.write("read.toml",
               "source = {type = 'CsvSource', table = 'Particles', event_column = 'event'}");
  folder.must(R"(for i in 0 1 2; do convoy run h.toml in --shard $i/3 --output-dir s$i; done
                 convoy run h.toml in --output-dir whole)");
  EXPECT_EQ(folder.names("whole"), (std::set<std::string>{"h.csv", "rows.csv", "runs.csv"}));
  EXPECT_FALSE(folder.names("s0").contains("h.csv.coverage"));
  for (const std::string name : {"rows.csv", "runs.csv"}) {
    EXPECT_THAT(folder.refusal("convoy merge all.csv s{0,2}/" + name), HasSubstr("1/3 is missing"));
    EXPECT_THAT(folder.refusal("convoy merge all.csv s0/" + name), HasSubstr("1/3 is missing"));
    folder.must(fmt::format("convoy merge some_{0} s{{0,1}}/{0} --force", name));
    EXPECT_THAT(folder.refusal(fmt::format("convoy merge all.csv some_{0} s1/{0}", name)),
                HasSubstr("counted twice"));
    folder.must(fmt::format("convoy merge {0} some_{0} s2/{0}", name));
    EXPECT_EQ(folder.read(name), folder.read("whole/" + name));
    EXPECT_FALSE(folder.names().contains(name + ".coverage"));
  }
  EXPECT_THAT(folder.refusal("convoy run read.toml s{0,1}/rows.csv"), HasSubstr("2/3 is missing"));

  // A record that is left over from an earlier file of the name does not count.
  folder.write("other", toyHepMC(numbered(9, 500)));
  folder.must(
      R"(convoy run h.toml other --output-dir s0; convoy merge both.csv {s0,whole}/rows.csv)");
}

TEST(Coverage, TheKeyGivesTheTotalOfASkimInText) {
  const BinningFolder folder("cross_section = 50", skimming);
  folder.write("a", toyHepMC(numbered(30)));
  folder.write("b", toyHepMC(numbered(20, 11)));
  folder.write("in.csv", "px,py,pz,energy,w\n10,0,0,10,60\n20,0,0,20,40\n");
  const std::string run = "convoy run h.toml --set source.sum_w=400 ";
  for (const std::string input :
       {"a b", "a b --resume --piece-events 7",
        "in.csv --set source.type=CsvSource --set source.table=Particles --set "
        "source.event_per=row --set source.weight_column=w"}) {
    folder.must(run + input);
    EXPECT_NEAR(folder.sumW(), 100 * 50 / 400.0, 1e-12) << input;
    EXPECT_THAT(folder.run(std::string(ofSkims) + "skim.h5").err, HasSubstr("400")) << input;
  }
  for (const std::string part : {"--max-events 3", "--skip-events 3", "--shard 0/2"})
    EXPECT_THAT(folder.refusal(fmt::format("{}a {}", run, part)), HasSubstr("run it whole"));
}

TEST(Coverage, ASkimKnowsWhichFileEachEventIsFrom) {
  const BinningFolder folder("", skimming);
  folder.write("a", toyHepMC({{0, "1"}, {1, "2", {20}}}));
  folder.write("b", toyHepMC({{1, "3", {21}}, {1, "-1", {22}}}));
  for (const std::string pieces : {"", "--resume --piece-events 1"}) {
    folder.must("convoy run h.toml a b " + pieces + "; " + ofSkims + "skim.h5");
    EXPECT_EQ(folder.sumW2("read/h.csv"), 2 * 2 + (3 - 1) * (3 - 1)) << pieces;
  }
}

TEST(Coverage, OtherCodeOrOtherContentsOfAFileMakeAnotherJob) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", table = "Words", event_per = "row"}
      modules.gain = {type = "CsvConditions", table = "Words", file = "gain.csv"}
      modules.h = {type = "Histogram", table = "gain", column = "word", edges = [0, 9], file = "h.csv"})");
  folder.must(R"(
      run() { printf 'word\n%s\n' $1 >$1.csv; printf 'first_run,last_run,word\n0,9,%s\n' $2 >gain$1.csv
              convoy run job.toml $1.csv --set modules.gain.file=$PWD/gain$1.csv --output-dir $1; }
      run 1 5; run 2 5; run 3 6
      convoy merge same.csv {1,2}/h.csv)");
  EXPECT_THAT(folder.run("convoy merge other.csv {1,3}/h.csv").err,
              HasSubstr("different keys or code"));

  folder.write("plugin.cpp", R"(#include <convoy/producer.hpp>
      struct Keep : convoy::Filter { bool accept(const convoy::Event&) const { return true; } };
      CONVOY_MODULE(Keep, "");)");
  folder.must(R"(
      run() { convoy run job.toml $1.csv --set modules.gain.file=gain1.csv --output-dir $1 \
                --plugins plugin.cpp --set modules.keep.type=Keep; }
      run 1; sed -i s/true/false/ plugin.cpp; run 2)");
  EXPECT_THAT(folder.run("convoy merge other.csv {1,2}/h.csv").err,
              HasSubstr("different keys or code"));
}

TEST(Coverage, TheSameEventsAreRefusedInASourceUnderAnyName) {
  const BinningFolder folder("", skimming);
  folder.write("in", toyHepMC(numbered(9)));
  folder.must(R"(cp in copy; zstd <in >packed
      convoy run h.toml in --output-dir first
      convoy run h.toml --set source.type=Hdf5Source first/skim.h5 --output-dir second)");
  for (const std::string files : {"in 'i?'", "in copy", "packed in"})
    EXPECT_THAT(folder.refusal("convoy run h.toml " + files), HasSubstr("counted twice")) << files;
  EXPECT_THAT(
      folder.refusal(std::string(ofSkims) + "{first,second}/skim.h5 --set modules.cut.where=true"),
      AllOf(HasSubstr("first/skim.h5"), HasSubstr("--force")));
  EXPECT_FALSE(folder.names().contains("h.csv"));
}

TEST(Coverage, TotalsAreNotTrustedOnceAnotherProgramHasChangedTheFile) {
  const BinningFolder folder("cross_section = 60", skimming);
  folder.write("in", toyHepMC(numbered(30)));
  folder.must("convoy run h.toml in");
  for (const std::string change :
       {"f['events/weight'][3] *= -1", "f['sample'].attrs['sum_w'] = 7.0",
        "f.attrs['coverage'] = f.attrs['coverage'].replace(':30:', ':31:')"}) {
    folder.must(
        "cp skim.h5 changed.h5; $PYTHON -c \"import h5py; f = h5py.File('changed.h5', 'r+'); " +
        change + "\"");
    for (const std::string flags : {"", "--shard 1/2", "--max-events 2"})
      EXPECT_THAT(folder.refusal(std::string(ofSkims) + "changed.h5 " + flags),
                  testing::ContainsRegex("does not know its sum|damaged"))
          << change << flags;
  }
  folder.must(
      "cp skim.h5 changed.h5; $PYTHON -c \"import h5py; h5py.File('changed.h5', "
      "'r+')['sample'].attrs['sum_w'] = 7.0\"");
  EXPECT_THAT(folder.refusal(std::string(ofSkims) + "changed.h5"),
              HasSubstr("changed.h5 is a skim"));
  folder.must(std::string(ofSkims) + "skim.h5; mv read/h.csv right.csv");
  folder.must(std::string(ofSkims) + "changed.h5 --set source.sum_w=120");
  EXPECT_DOUBLE_EQ(folder.sumW("read/h.csv"), folder.sumW("right.csv") / 2);
}

TEST(Coverage, AnOutputWithTheEndingOfAnotherFormatIsRefused) {
  const BinningFolder folder("", skimming);
  folder.write("in", toyHepMC(numbered(9)));
  folder.must("convoy run h.toml in --report r.json; convoy merge same.hdf5 skim.h5");
  for (const std::string files :
       {"all.root h.csv", "all.csv skim.h5", "all.csv r.json", "all.svg h.csv"})
    EXPECT_THAT(folder.refusal("convoy merge " + files), HasSubstr("same ending")) << files;
}

/// A sample with counter-events, which is split at random and joined in many ways.
class Splitting : public BinningFolder {
 public:
  explicit Splitting(int seed)
      : BinningFolder("cross_section = 'sample', when = 'cut'", skimming), random_(seed) {
    for (int file = 0, count = below(3) + 1; file < count; ++file) {
      std::vector<ToyEvent> events;
      for (int number = 0, end = below(20) + 2; number < end; ++number) {
        for (int member = 0, size = below(3) + 1; member < size; ++member)
          events.push_back({number + 100 * file,
                            fmt::format("{}", member == 0 ? 9 + below(9) : -below(5)),
                            std::vector<double>(below(3), below(20))});
      }
      files.push_back(fmt::format("in{}", file));
      write(files.back(), toyHepMC(events, fmt::format("{} 9", 100 + below(9))));
    }
    must("convoy run h.toml in? --output-dir plain");
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }

  /// Runs the job on the inputs in some way, and returns the folders of its results.
  std::vector<std::string> split(const std::string& command, const std::vector<std::string>& inputs,
                                 bool mayPartFiles) {
    const std::string all = fmt::format("{}", fmt::join(inputs, " ")),
                      pieces = fmt::format(" --piece-events {}", below(9) + 3);
    std::vector<std::string> ways;
    if (const int way = below(mayPartFiles ? 4 : 3); way == 3) {
      ways = inputs;
    } else if (way == 2) {
      for (int shard = 0, count = below(3) + 2; shard < count; ++shard)
        ways.push_back(fmt::format("{} --shard {}/{}{}", all, shard, count, pieces));
    } else {
      ways = {all + (way == 1 ? " --resume" + pieces : "")};
    }
    std::vector<std::string> folders;
    for (const std::string& way : ways) {
      folders.push_back(fmt::format("job{}", ++jobs_));
      must(fmt::format("{} {} --batch {} --output-dir {}", command, way, below(7) + 1,
                       folders.back()));
    }
    return folders;
  }

  static std::vector<std::string> inEach(std::vector<std::string> folders,
                                         const std::string& name) {
    for (std::string& folder : folders) folder += "/" + name;
    return folders;
  }

  /// Merges the histograms in any order, and then with one left out or one twice.
  void expectThePlainResult(const std::vector<std::string>& folders) {
    std::vector<std::string> parts = inEach(folders, "h.csv");
    std::ranges::shuffle(parts, random_);
    const auto merge = [&] {
      return fmt::format("rm -f all.csv; convoy merge all.csv {}", fmt::join(parts, " "));
    };
    must(merge());
    const auto plain = numbersIn(readBins("plain/h.csv")), joined = numbersIn(readBins("all.csv"));
    for (std::size_t bin = 0; bin < plain.size(); ++bin) {
      for (std::size_t cell = 2; cell < plain[bin].size(); ++cell)
        EXPECT_NEAR(joined.at(bin).at(cell), plain[bin][cell],
                    1e-9 * (1 + std::abs(plain[bin][cell])));
    }
    if (parts.size() == 1) return;
    must("cp all.csv copy.csv");
    parts.back() = "copy.csv";
    const Outcome twice = run(merge());
    // A part without events adds nothing, but it is a shard whose siblings are then missing.
    EXPECT_THAT(twice.err, testing::ContainsRegex("counted twice|is missing"));
  }

  std::vector<std::string> files;

 private:
  std::mt19937 random_;
  int jobs_ = 0;
};

TEST(Coverage, EveryWayToSplitAndJoinASampleGivesThePlainResultOrIsRefused) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Splitting sample(seed);
    std::vector<std::string> folders = sample.split("convoy run h.toml", sample.files, true);
    sample.expectThePlainResult(folders);
    for (int generation = 0; generation < 2; ++generation) {
      std::vector<std::string> skims = Splitting::inEach(folders, "skim.h5");
      if (sample.below(2) == 0) {
        const std::string merged = fmt::format("merged{}.h5", generation);
        sample.must(fmt::format("convoy merge {} {}", merged, fmt::join(skims, " ")));
        skims = {merged};
      }
      folders = sample.split("convoy run h.toml --set source.type=Hdf5Source", skims, true);
      sample.expectThePlainResult(folders);
    }
  }
}

}  // namespace convoy::test::coverage
