// What only ROOT itself writes. Its own reading of each file is the reference.
#include "columnar/workspace.hpp"

namespace convoy::test::columnar_root_types {

/// Runs C++ in ROOT, and then Python, in which `ours(TABLE)` gives Convoy's columns of in.root.
void check(const std::string& declarations, const std::string& code,
           const std::string& comparison) {
  Workspace().python(R"(
import csv, ROOT, subprocess
assert ROOT.gInterpreter.Declare(r""")" +
                     declarations + "\nvoid make() {" + code + R"(}""")
ROOT.make()
def ours(table):
    open("job.toml", "w").write(f"source.type = 'RootSource'\nmodules.w = {{type = 'CsvWriter', table = 'source.{table}', file = '-'}}")
    header, *rows = csv.reader(subprocess.check_output("convoy run job.toml in.root --batch 7".split(), text=True).splitlines())
    return {name: [float(row[index]) for row in rows] for index, name in enumerate(header) if index}
def theirs(expression):
    file = ROOT.TFile("in.root")
    tree = file["Events"]
    count = tree.Draw(expression, "", "goff")
    return [tree.GetV1()[index] for index in range(count)]
def same(table, **expressions):
    found = ours(table)
    assert list(found) == list(expressions), list(found)
    for column, expression in expressions.items():
        expected = theirs(expression) if isinstance(expression, str) else expression
        assert len(expected) > 2 and np.array_equal(np.float32(found[column]), np.float32(expected)), (table, column, found[column][:5], expected[:5])
)" + comparison);
}

TEST(RootTypes, PackedFloatsGiveWhatRootGives) {
  EXPECT_NO_THROW(check(R"(
      struct Hit {
        Double32_t plain;
        Double32_t scaled;  //[-5,5,20]
        Double32_t cut;     //[0,0,10]
        Float16_t half;
        Float16_t angle[2];  //[-pi,pi/2,14]
      };)",
                        R"(
      TFile file("in.root", "RECREATE");
      TTree tree("Events", "");
      Hit hit; int n; Double32_t d[4]; Float16_t f[4];
      tree.Branch("hit.", &hit);
      tree.Branch("n", &n, "n/I");
      tree.Branch("L_plain", d, "L_plain/d");
      tree.Branch("L_scaled", d, "L_scaled/d[-5,pi/2,20]");
      tree.Branch("L_half", f, "L_half/f");
      tree.Branch("L_cut", f, "L_cut/f[0,0,9]");
      tree.Branch("A_cut", d, "A_cut[n]/d[0,0,11]");
      tree.Branch("A_scaled", f, "A_scaled[n]/f[-4,4,16]");
      TRandom3 random(1);
      for (int event = 0; event < 50; ++event) {
        n = event % 4;
        for (int i = 0; i < 4; ++i) f[i] = d[i] = random.Gaus();
        hit = {d[0], d[1], d[2], f[3], {f[0], f[1]}};
        tree.Fill();
      }
      tree.Write();)",
                        R"(
same("hit", **{name: "hit." + name for name in ("plain", "scaled", "cut", "half")})
same("hit_angle", value="hit.angle")
same("L", **{name: "L_" + name for name in ("plain", "scaled", "half", "cut")})
same("A", cut="A_cut", scaled="A_scaled"))"));
}

TEST(RootTypes, NumbersAreFoundAfterStringsAndInsideListsOfArrays) {
  EXPECT_NO_THROW(check("", R"(
      TFile file("in.root", "RECREATE");
      TTree tree("Events", "");
      struct { int id; char name[8]; } before;
      char after[64] = {}; int n; float cov[5][3];
      auto* list = tree.Branch("rec", after, "id/I:name/C:x/F:v[2]/S");
      tree.Branch("n", &n, "n/I");
      tree.Branch("Trk_cov", cov, "Trk_cov[n][3]/F", 400);
      float x; short v[2];
      list->GetLeaf("id")->SetAddress(&before.id); list->GetLeaf("name")->SetAddress(before.name);
      list->GetLeaf("x")->SetAddress(&x); list->GetLeaf("v")->SetAddress(v);
      for (int event = 0; event < 50; ++event) {
        before.id = -event; x = event / 2.f; v[0] = event; v[1] = 7; n = event % 5;
        strcpy(before.name, "abcdefg" + event % 8);
        for (int i = 0; i < 15; ++i) cov[i / 3][i % 3] = 100 * event + i;
        tree.Fill();
      }
      tree.Write();)",
                        R"(
same("rec", id=[-event for event in range(50)], x=[event / 2 for event in range(50)])
same("rec_v", value=[value for event in range(50) for value in (event, 7)])
same("Trk", **{f"cov_{index}": f"Trk_cov[][{index}]" for index in range(3)}))"));
}

TEST(RootTypes, BasketsThatStayedInsideTheTreeAreRead) {
  EXPECT_NO_THROW(check("", R"(
      auto* tree = new TTree("Events", "");
      tree->SetDirectory(nullptr);
      int n; double x[3];
      tree->Branch("n", &n, "n/I", 200);
      tree->Branch("x", x, "x[n]/D", 200);
      for (int event = 0; event < 300; ++event) { n = event % 4; x[0] = x[1] = x[2] = event; tree->Fill(); }
      TFile file("in.root", "RECREATE");
      file.WriteObject(tree, "Events");)",
                        R"(
assert uproot.open("in.root")["Events"]["x"].member("fWriteBasket") > 2
same("event", n="n"), same("x", value="x"))"));
}

TEST(RootTypes, FieldsOfAnRNTupleMayBeTypedefsEnumsOrNarrowed) {
  EXPECT_NO_THROW(check(R"(
      #include <ROOT/RNTupleModel.hxx>
      #include <ROOT/RNTupleWriter.hxx>
      namespace own { typedef std::uint32_t key_t; enum class Side : std::int16_t { Left = -3, Right = 4 }; })",
                        R"(
      auto model = ROOT::RNTupleModel::Create();
      for (const auto [name, type] : {std::pair("key", "own::key_t"), {"side", "own::Side"}, {"packed", "Double32_t"}})
        model->AddField(ROOT::RFieldBase::Create(name, type).Unwrap());
      auto cut = std::make_unique<ROOT::RField<float>>("cut"), steps = std::make_unique<ROOT::RField<float>>("steps");
      cut->SetTruncated(16);
      steps->SetQuantized(8, {0, 255});
      model->AddField(std::move(cut)); model->AddField(std::move(steps));
      auto hits = model->MakeField<std::vector<std::array<int, 2>>>("Hit_at");
      auto writer = ROOT::RNTupleWriter::Recreate(std::move(model), "Events", "in.root");
      const auto& entry = writer->GetModel().GetDefaultEntry();
      const auto at = [&](const char* name) { return entry.GetPtr<void>(name).get(); };
      for (int event = 0; event < 20; ++event) {
        *(own::key_t*)at("key") = *(double*)at("packed") = *(float*)at("cut") = *(float*)at("steps") = event;
        *(own::Side*)at("side") = event % 2 ? own::Side::Left : own::Side::Right;
        hits->assign(event % 3, {event, -event});
        writer->Fill();
        if (event == 8) writer->CommitCluster();
      })",
                        R"(
events = list(range(20))
same("event", key=events, side=[4, -3] * 10, packed=events, cut=events, steps=events)
hits = [event for event in events for _ in range(event % 3)]
same("Hit", at_0=hits, at_1=[-hit for hit in hits]))"));
}

}  // namespace convoy::test::columnar_root_types
