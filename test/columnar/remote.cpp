// ROOT and Parquet files on servers.
#include "columnar/workspace.hpp"
#include "support/serving.hpp"

namespace convoy::test::columnar_remote {

/// Has the same events as a TTree, an RNTuple, Parquet and HDF5, with a config for each in which a
/// tenth of the bytes are used. `check FILE` fails unless a job has given the right result.
struct Site : Workspace {
  static constexpr std::array files{"tree.root", "ntuple.root", "in.parquet", "in.h5"};

  Site() {
    python(R"(
random = np.random.default_rng(5)
def events():
    counts = random.integers(0, 9, 10000)
    return {"Jet": ak.zip({name: ak.unflatten(random.integers(0, 1024, counts.sum()) / 1024, counts) for name in ["pt", "eta", *"abcdefghijklmnopqr"]})}
parts = [events() for _ in range(4)]
with uproot.recreate("tree.root", compression=None) as tree, uproot.recreate("ntuple.root", compression=None) as ntuple:
    tree.mktree("Events", parts[0]), ntuple.mkrntuple("Events", parts[0])
    for part in parts[1:]:
        tree["Events"].extend(part), ntuple["Events"].extend(part)
ak.to_parquet(ak.concatenate([ak.Array(part) for part in parts]), "in.parquet", row_group_size=10000, compression=None))");
    for (const auto& [ending, source] :
         {std::pair("root", "Root"), {"parquet", "Parquet"}, {"h5", "Hdf5"}}) {
      write(fmt::format("{}.toml", ending), fmt::format(R"(
          source.type = "{}Source"
          modules.h = {{type = "Histogram", table = "source.Jet", column = "pt", weight = "eta", min = 0, max = 1, file = "h.csv"}})",
                                                        source));
    }
    must(
        R"(convoy run parquet.toml in.parquet --set "modules.w={type='Hdf5Writer', tables=['source.Jet'], file='in.h5'}"
        cut -d, -f1-6 h.csv >expected.csv; rm h.csv)");
  }
};

/// Runs the job for `file` at `$URL`, and fails unless its result is right.
std::string checked(const std::string& file, const std::string& flags = "",
                    const std::string& launcher = "") {
  return fmt::format(
      "{} convoy run {}.toml $URL/{} --quiet {}; cut -d, -f1-6 h.csv | cmp - expected.csv; rm "
      "h.csv\n",
      launcher, file.substr(file.find('.') + 1), file, flags);
}

TEST(RemoteTables, OnlyTheRangesInUseAreFetchedAndOnlyOnce) {
  const Site site;
  for (const std::string file : Site::files) {
    for (const char* flags : {"--threads 1", "--threads 4 --batch 100"}) {
      const Outcome outcome = serving(site, "", checked(file, flags));
      ASSERT_EQ(outcome.status, 0) << file << outcome.out << outcome.err;
      // An HDF5 job reads each event's number, run and weight as well.
      EXPECT_LT(Served(site).bytes, fs::file_size(site / file) / (file == "in.h5" ? 5 : 7)) << file;
      EXPECT_LT(Served(site).requests, 40) << file;
    }
  }
}

TEST(RemoteTables, AFlakyServerGivesTheRightResultInPiecesToo) {
  const Site site;
  std::string commands;
  for (const std::string file : Site::files)
    commands += checked(file, "--resume --piece-events 15000");
  if (fs::exists(detail::installationRoot() / "lib/convoy/optional/mpi.so"))
    commands += checked("in.parquet", "--mpi --piece-events 7000", mpirun + std::string("2"));
  const Outcome outcome = serving(site, "--flaky", commands);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

// The server listens on every interface, so it gets a network of its own, which has only loopback.
TEST(RemoteTables, AreReadFromXrootdsServerOverBothOfItsProtocols) {
  const Site site;
  if (site.run("unshare --net --map-root-user true").status != 0)
    GTEST_SKIP() << "this user cannot make a network namespace";
  std::string commands;
  for (const std::string file : Site::files) commands += checked(file);
  site.write("inside.sh", R"(
      ip link set lo up
      printf '%s\n' "all.export / r/o" "oss.localroot $PWD" "all.adminpath $PWD" "all.pidpath $PWD" "xrd.port 1094" \
        "xrd.protocol http:8080 libXrdHttp.so" >server.cfg
      # It refuses to run as root.
      unshare --map-user=1000 --map-group=1000 xrootd -c server.cfg >server.log 2>&1 &
      server=$!; trap "kill -KILL $server" EXIT
      until grep -q 'initialization completed.$' <(grep -e '--- xrootd' server.log) || ((++tries > 300)); do sleep 0.1; done
      export no_proxy=127.0.0.1
      for URL in http://127.0.0.1:8080 root://127.0.0.1/; do
      )" + commands + R"(
      done
      )" + checked("tree.root", "--resume --piece-events 15000") +
                              R"(
      cp $CONFIG/data/ttbar_100.hepmc3.gz in.gz
      convoy inspect "$URL/in.gz?authz=sesame"
      convoy run root.toml "$URL/none.root?authz=sesame" && exit 1
      kill -STOP $server
      CONVOY_NETWORK_TIMEOUT=1 convoy inspect $URL/tree.root && exit 1
      true)");
  const Outcome outcome = site.run("unshare --net --map-root-user bash -e inside.sh");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err << site.read("server.log");
  EXPECT_THAT(outcome.out, HasSubstr("root://127.0.0.1//in.gz?...: 100 events"));
  EXPECT_THAT(
      outcome.err,
      AllOf(HasSubstr("cannot read root://127.0.0.1//none.root?...: "), HasSubstr("o such file"),
            HasSubstr("cannot read root://127.0.0.1//tree.root: "), Not(HasSubstr("sesame"))));
}

}  // namespace convoy::test::columnar_remote
