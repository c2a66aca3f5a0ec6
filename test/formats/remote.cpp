// Text and HDF5 over HTTP, and what goes wrong on the way. The other formats are in columnar/.
#include <convoy/services/url_reader.hpp>

#include "support/jobs.hpp"
#include "support/serving.hpp"

namespace convoy::test::remote {

/// Has the same particles as in.hepmc, in.gz, in.csv and in.h5, and as CSV in expected.csv.
struct Site : Folder {
  Site() {
    const std::string output =
        "\nmodules.out = {type = 'CsvWriter', table = 'source', file = 'out.csv'}";
    write("hepmc.toml", "source.type = 'HepMCSource'" + output);
    write("gz.toml", read("hepmc.toml"));
    write("h5.toml", "source.type = 'Hdf5Source'" + output);
    write("csv.toml",
          "source = {type = 'CsvSource', table = 'Particles', event_column = 'event'}" + output);
    must(R"(cp $CONFIG/data/ttbar_100.hepmc3.gz in.gz; gzip -dc in.gz >in.hepmc
        convoy run gz.toml in.gz --set "modules.h5={type='Hdf5Writer', tables=['source'], file='in.h5'}"
        cp out.csv in.csv; mv out.csv expected.csv)");
  }

  /// Runs the job for `in.ENDING` from the server, and returns its error.
  std::string failure(const std::string& options, const std::string& ending) const {
    const Outcome outcome =
        serving(*this, options, fmt::format("convoy run {0}.toml $URL/in.{0} --quiet", ending));
    EXPECT_NE(outcome.status, 0) << options << " " << ending;
    EXPECT_FALSE(fs::exists(*this / "out.csv"));
    EXPECT_THAT(outcome.err, testing::ContainsRegex("http://127.0.0.1:[0-9]+/in." + ending));
    return outcome.err;
  }
};

TEST(Remote, EverySourceGivesWhatItDoesForALocalFile) {
  const Site site;
  for (const char* options : {"", "--flaky --no-tags"}) {
    const Outcome outcome = serving(site, options, R"(for ending in hepmc gz csv h5; do
        convoy run $ending.toml $URL/moved/in.$ending --threads 3; cmp out.csv expected.csv; rm out.csv
        diff <(convoy inspect $URL/in.$ending | cut -d ' ' -f 2-) <(convoy inspect in.$ending | cut -d ' ' -f 2-)
      done)");
    EXPECT_EQ(outcome.status, 0) << options << outcome.out << outcome.err;
  }
}

TEST(Remote, ManyFilesKeepTheirOrderBesideLocalOnes) {
  const Site site;
  const Outcome outcome = serving(site, "--late 0.005", R"(
      for part in 0 1 2 3 4 5 6; do
        convoy run h5.toml in.h5 --skip-events $((part * 15)) --max-events 15 \
          --set "modules.h5={type='Hdf5Writer', tables=['source'], file='$part.h5'}"
        gzip <out.csv >$part.csv
      done
      for ending in h5 csv; do
        convoy run $ending.toml $URL/{0,1}.$ending "file://$PWD/%32.$ending" $URL/{3,4,5,6}.$ending --threads 4
        cmp out.csv expected.csv
      done)");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Remote, ShardsAndResumingGiveTheWholeAndTakeANewToken) {
  const Site site;
  const Outcome outcome = serving(site, "", R"(
      for shard in 0 1 2; do convoy run h5.toml $URL/in.h5 --piece-events 9 --shard $shard/3 --output-dir $shard; done
      convoy merge all.csv {0,1,2}/out.csv; cmp all.csv expected.csv
      head -c 100000 in.gz >cut.gz; cp in.gz second.gz
      set -- gz.toml --force --resume --piece-events 30
      convoy run "$@" "$URL/in.gz?token=old" $URL/cut.gz && exit 1
      convoy run "$@" "$URL/in.gz?token=new" $URL/cut.gz 2>again || true
      touch in.gz; convoy run "$@" "$URL/in.gz?token=new" $URL/cut.gz 2>changed || true)");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(site.read("again"), HasSubstr("resuming: 100 events are done"));
  EXPECT_THAT(site.read("changed"), HasSubstr("cannot resume"));
}

TEST(Remote, ALastingFailureNamesTheUrlAndTheCause) {
  const Site site;
  setenv("CONVOY_NETWORK_TIMEOUT", "1", 1);
  for (const std::string ending : {"gz", "h5"}) {
    EXPECT_THAT(site.failure("--status 404", ending), HasSubstr("status 404; it has no such file"));
    EXPECT_THAT(site.failure("--no-ranges", ending), HasSubstr("does not serve ranges"));
  }
  EXPECT_THAT(site.failure("--after 600000 --status 502", "h5"),
              testing::ContainsRegex("status 502 .tried [2-9] times"));
  EXPECT_THAT(site.failure("--after 600000 --stall", "csv"), HasSubstr("the server has stalled"));
  unsetenv("CONVOY_NETWORK_TIMEOUT");
}

TEST(Remote, AFileThatChangesFailsTheJobEvenIfTheServerDoesNotSaySo) {
  const Site site;
  for (const std::string ending : {"csv", "h5"}) {
    for (const char* options :
         {"--then 'touch in.{}'", "--no-tags --then 'echo >>in.{}'",
          "--no-tags --then 'printf x | dd of=in.{} seek=999 bs=1 conv=notrunc'"}) {
      site.must("cp in." + ending + " kept");
      EXPECT_THAT(
          site.failure("--after 300000 " + fmt::format(fmt::runtime(options), ending), ending),
          HasSubstr("has changed on the server"))
          << options;
      site.must("mv kept in." + ending);
    }
  }
}

TEST(Remote, NoTokenOrPasswordIsShownOrStored) {
  const Site site;
  site.write("all.toml", R"(
      source.type = "Hdf5Source"
      modules.out = {type = "Hdf5Writer", tables = ["source"], file = "out.h5"})");
  site.write("fault.toml", R"(
      source.type = "Hdf5Source"
      modules.words = {type = "Define", table = "source", columns = {word = 'abs(pdg_id)'}}
      modules.bad = {type = "Misbehave", words = "words", at = [7], how = "trap"}
      modules.out = {type = "CsvWriter", table = "bad", file = "out.csv"})");
  const Outcome outcome = serving(site, "--token sesame", R"(
      for url in "$URL/in.h5?authz=Bearer%20sesame" "http://me:sesame@$HOST/in.h5"; do
        convoy run all.toml "$url" "$url" --force --output-dir good --report r.json --trace t.json
        convoy run all.toml "$url" --output-dir good/pieces --resume --piece-events 40
        convoy inspect "$url"
        convoy graph all.toml --set "source.files=$url"
        convoy run all.toml "${url/in.h5/in.gz}" && exit 1
        convoy run all.toml "${url/in.h5/none}" && exit 1
        convoy check all.toml "${url/in.h5/*.h5}" 2>&1 | grep 'has a wildcard' || exit 1
        convoy run all.toml "${url/sesame/sesam}" && exit 1
        convoy run all.toml "${url/http/gopher}" && exit 1
        convoy run all.toml "$url" --set "modules.out.file=$url" && exit 1
        convoy run all.toml "$url" --set "modules.out.compression=$url" && exit 1
        convoy merge sum.h5 "$url" && exit 1
        convoy "$url" && exit 1
        convoy run fault.toml "$url" --set "source.files=['$url']" --plugins $MODULES --device simulated && exit 1
      done; ! grep -r sesam good)");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out + outcome.err,
              AllOf(Not(HasSubstr("sesam")), HasSubstr("/in.h5?..."), HasSubstr("--replay")));
}

TEST(Remote, SecretsAreCutFromUrlsInAnyText) {
  for (const auto& [text, shown] : std::vector<std::pair<std::string, std::string>>{
           {"root://host:1094//a@b.root", "root://host:1094//a@b.root"},
           {"https://[::1]/a@b, or https://[::1]:80/c", "https://[::1]/a@b, or https://[::1]:80/c"},
           {"read https://u:p@ss@host/a?t=1#x: gone", "read https://host/a?...: gone"},
           {"https://u:p/s?s@host/a", "https://host/a"},
           {R"(["root://h//a?authz=Bearer x", 'http://t@h'])",
            R"(["root://h//a?...", 'http://h'])"},
           {"http://h/a?... and :// alone", "http://h/a?... and :// alone"}})
    EXPECT_EQ(withoutSecrets(text), shown);
}

TEST(Remote, HttpsNeedsACertificateThatIsTrusted) {
  const Site site;
  site.must(
      R"(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
      -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem; cat key.pem own.pem >both.pem)");
  EXPECT_THAT(serving(site, "--certificate both.pem", "convoy run h5.toml $URL/in.h5").err,
              HasSubstr("certificate"));
  const Outcome outcome =
      serving(site, "--certificate both.pem",
              "CURL_CA_BUNDLE=own.pem convoy run h5.toml $URL/in.h5; cmp out.csv expected.csv");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Remote, AKeyThatTakesOnlyLocalFilesSaysSo) {
  const Folder folder;
  folder.write("job.toml",
               "source = {type = 'ReplaySource', config = 'https://localhost/a.toml', events = 1}");
  EXPECT_THAT(folder.run("convoy check job.toml").err, HasSubstr("only a file of this machine"));
  EXPECT_THAT(
      folder.run("convoy run $CONFIG/jets.toml --output-dir 'http://localhost/a?t=SECRET'").err,
      AllOf(HasSubstr("only a file of this machine"), Not(HasSubstr("SECRET"))));
}

}  // namespace convoy::test::remote
