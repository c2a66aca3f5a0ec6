/// Workers read and write the chunks of an HDF5 file themselves, and these tests hold that against
/// the library.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// About 250,000 words, which is several chunks.
const WordEvents& manyWords() {
  static const WordEvents words = randomWords(500, 0, 1000);
  return words;
}

void store(const Folder& folder, const std::string& file,
           const std::vector<std::string>& settings = {}) {
  TestJob job = makeJob("cpu", "modules.h5 = {type = 'Hdf5Writer', tables = ['source']}");
  job.set("modules.h5.file=" + folder / file);
  for (const std::string& setting : settings) job.set(setting);
  job.feed<Words>("words", manyWords());
  job.run();
}

/// Runs Python statements on the file, which is open as `f`. `again(NAME, ...)` stores a dataset
/// anew, with those options of h5py.
std::string withH5py(const Folder& folder, const std::string& file, const std::string& statements) {
  folder.write("edit.py", fmt::format(R"(import h5py
f = h5py.File('{}', 'r+')
def again(name, **options):
    values = f[name][:]
    del f[name]
    f.create_dataset(name, data=values, **options)
{}
f.close()
)",
                                      file, statements));
  return folder.must("$PYTHON edit.py");
}

TestJob reading(const Folder& folder, const std::vector<std::string>& files) {
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), [&](const auto& file) { return folder / file; });
  return makeJob("cpu", fmt::format("source = {{type = 'Hdf5Source', files = ['{}']}}",
                                    fmt::join(paths, "', '")));
}

WordEvents wordsIn(const Folder& folder, const std::vector<std::string>& files,
                   const std::vector<std::string>& settings = {}) {
  TestJob job = reading(folder, files);
  for (const std::string& setting : settings) job.set(setting);
  const auto& words = job.keep<Words>("source.words");
  job.run();
  return words;
}

}  // namespace

TEST(Hdf5Chunks, AnyStorageGivesTheSameRows) {
  const Folder folder;
  for (const std::string options :
       {"chunks=None", "chunks=(37,)", "chunks=(100,), compression='gzip'",
        "chunks=(499,), compression='gzip', shuffle=True", "chunks=(64,), shuffle=True",
        "chunks=(300,), compression='gzip', fletcher32=True", "chunks=(77,), fletcher32=True",
        "chunks=(20000,), maxshape=(None,), fletcher32=True",
        "chunks=(1000000,), maxshape=(None,), compression=9, shuffle=True"}) {
    store(folder, "words.h5");
    withH5py(folder, "words.h5",
             fmt::format("for name in ['events/number', 'tables/words/offsets', "
                         "'tables/words/columns/word']: again(name, {})",
                         options));
    EXPECT_TRUE(wordsIn(folder, {"words.h5"}, {"job.threads=4", "job.batch=7"}) == manyWords())
        << options;
    EXPECT_TRUE(wordsIn(folder, {"words.h5"}, {"job.skip_events=499"}).at(0) == manyWords()[499])
        << options;
  }
}

TEST(Hdf5Chunks, TinyChunksAreFoundInAnyOrderAndFormat) {
  const Folder folder;
  store(folder, "words.h5");
  // Every seventh chunk is never written, and so has the fill value.
  constexpr int chunkSize = 23, fill = 5;
  WordEvents expected = manyWords();
  for (int row = 0; auto& event : expected) {
    for (Words::Row& each : event) each.word = row++ / chunkSize % 7 == 3 ? fill : each.word;
  }
  for (const std::string format : {"", "userblock_size=1024", "libver='latest'"}) {
    withH5py(folder, "words.h5",
             fmt::format(R"(
import random
size, name = {}, 'tables/words/columns/word'
with h5py.File('tiny.h5', 'w', {}) as tiny:
    tiny.attrs.update(f.attrs)
    for group in f: f.copy(group, tiny)
    values = f[name][:]
    del tiny[name]
    words = tiny.create_dataset(name, values.shape, values.dtype, chunks=(size,), fillvalue={})
    chunks = [chunk for chunk in range(-(-len(values) // size)) if chunk % 7 != 3]
    random.Random(1).shuffle(chunks)
    for chunk in chunks:
        stored = values[chunk * size:][:size].tobytes().ljust(size * values.itemsize)
        words.id.write_direct_chunk((chunk * size,), stored))",
                         chunkSize, format, fill));
    EXPECT_TRUE(wordsIn(folder, {"tiny.h5"}, {"job.threads=4", "job.batch=9"}) == expected)
        << format;
  }
}

TEST(Hdf5Chunks, ADamagedListOfChunksFailsTheJob) {
  const Folder folder;
  store(folder, "words.h5");
  withH5py(folder, "words.h5", R"(
with h5py.File('old.h5', 'w') as old:
    old.attrs.update(f.attrs)
    old.create_dataset('tables/words/columns/word', data=f['tables/words/columns/word'][:], chunks=(16,))
    for name in 'events/number', 'events/run', 'events/weight', 'tables/words/offsets': old[name] = f[name][:])");
  std::string bytes = folder.read("old.h5");
  bytes.at(bytes.rfind(std::string("TREE\1\0", 6))) = 'X';
  folder.write("words.h5", bytes);
  TestJob job = reading(folder, {"words.h5"});
  job.keep<Words>("source.words");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("words.h5"), HasSubstr("columns/word")));
}

TEST(Hdf5Chunks, BigEndianValuesAreTurnedRound) {
  const Folder folder;
  store(folder, "words.h5");
  withH5py(folder, "words.h5",
           "again('tables/words/columns/word', dtype='>u4')\n"
           "again('tables/words/offsets', dtype='>i4', compression='gzip')");
  EXPECT_TRUE(wordsIn(folder, {"words.h5"}) == manyWords());
}

TEST(Hdf5Chunks, TheLibraryReadsWhatWorkersHaveCompressed) {
  const Folder folder;
  std::uint64_t sum = 0, rows = 0;
  for (const auto& event : manyWords()) {
    for (const Words::Row& row : event) sum += row.word * ++rows;
  }
  store(folder, "words.h5", {"modules.h5.compression=3", "job.threads=4"});
  EXPECT_EQ(withH5py(folder, "words.h5", R"(
words = f['tables/words/columns/word']
print(words.compression, words.compression_opts, f['tables/words/offsets'][-1],
      sum(word * (i + 1) for i, word in enumerate(words[:].tolist())) % 2**64))"),
            fmt::format("gzip 3 {} {}\n", rows, sum));
}

// Odd sizes leave half a word, and bytes of 0 and of 255 have sums that are equal but for their
// form.
TEST(Hdf5Chunks, ChecksumsAgreeWithTheLibrarysForAnyBytes) {
  const Folder folder;
  folder.write("make.py", R"(
import h5py, numpy as np
random = np.random.default_rng(4)
with h5py.File('in.h5', 'w') as f:
    f.attrs.update(format='convoy', format_version=1)
    for name in 'number', 'run', 'weight': f['events/' + name] = [1]
    for size in 1, 2, 63, 64, 65, 16383, 16448, 70001:
        f[f'tables/t{size}/offsets'] = [0, size]
        for name, values in ('any', random.integers(0, 256, size)), ('zeros', np.zeros(size)), ('ones', np.full(size, 255)):
            f.create_dataset(f'tables/t{size}/columns/{name}', data=values.astype('u1'), chunks=(size,), fletcher32=True)
    tables = [f'source.{name}' for name in f['tables']]
open('job.toml', 'w').write(f"source.type = 'Hdf5Source'\nmodules.w = {{type = 'Hdf5Writer', file = 'out.h5', tables = {tables}}}")
)");
  folder.must("$PYTHON make.py; convoy run job.toml in.h5");
  EXPECT_EQ(withH5py(folder, "out.h5", R"(
pairs = [(column, h5py.File('in.h5')[column.name]) for table in f['tables'].values() for column in table['columns'].values()]
print(sum(ours.fletcher32 and (ours[:] == theirs[:]).all() for ours, theirs in pairs)))"),
            "24\n");
}

TEST(Hdf5Chunks, ADamagedByteAnywhereGivesAnErrorOrTheRightValues) {
  const Folder folder;
  const WordEvents words = randomWords(30, 0, 9);
  for (const std::string level : {"0", "1"}) {
    TestJob writer = makeJob("cpu", fmt::format("modules.h5 = {{type = 'Hdf5Writer', tables = "
                                                "['source'], file = '{}', compression = {}}}",
                                                folder / "good.h5", level));
    writer.feed<Words>("words", words);
    writer.run();
    const std::string good = folder.read("good.h5");
    // The library keeps text in a heap that has no checksum.
    const std::size_t heap = good.find("GCOL"), heapEnd = heap + 4096;
    int refused = 0;
    for (std::size_t at = 0; at < good.size(); at += 37) {
      if (at >= heap && at < heapEnd) continue;
      std::string bad = good;
      bad[at] = static_cast<char>(bad[at] ^ 1 << at % 8);
      folder.write("bad.h5", bad);
      TestJob job = reading(folder, {"bad.h5"});
      const auto& found = job.keep<Words>("source.words");
      if (errorOf(job) != "no error") {
        ++refused;
        continue;
      }
      EXPECT_TRUE(found == words && found.numbers.back() == 29) << at;
    }
    EXPECT_GT(refused, 50);
  }
}

TEST(Hdf5Chunks, AVirtualDatasetIsReadUnlessASourceIsGone) {
  const Folder folder;
  store(folder, "words.h5");
  withH5py(folder, "words.h5", R"(
name = 'tables/words/columns/word'
values, half = f[name][:], 100000
layout = h5py.VirtualLayout(values.shape, values.dtype)
with h5py.File('first.h5', 'w') as first: first['words'] = values[:half]
f['rest'] = values[half:]
layout[:half] = h5py.VirtualSource('first.h5', 'words', (half,))
layout[half:] = h5py.VirtualSource('.', 'rest', f['rest'].shape)
del f[name]
f.create_virtual_dataset(name, layout))");
  EXPECT_TRUE(wordsIn(folder, {"words.h5"}) == manyWords());
  for (const char* loss : {"cp words.h5 first.h5", "rm first.h5"}) {
    folder.must(loss);
    TestJob job = reading(folder, {"words.h5"});
    job.keep<Words>("source.words");
    EXPECT_THAT(errorOf(job), HasSubstr("its source words in first.h5 cannot be opened"));
  }
}

TEST(Hdf5Chunks, TheFileIsTheSameForAnyBatchesAndThreads) {
  const Folder folder;
  for (const std::string level : {"modules.h5.compression=0", "modules.h5.compression=1"}) {
    // The file holds its config, so both numbers keep their length and are blanked there.
    const auto bytesWith = [&](const std::string& threads, const std::string& batch) {
      store(folder, "words.h5", {level, "job.threads=" + threads, "job.batch=" + batch});
      std::string bytes = folder.read("words.h5");
      for (const std::string& line : {"threads = " + threads, "batch = \"" + batch})
        bytes.replace(bytes.find(line), line.size(), line.size(), ' ');
      return bytes;
    };
    EXPECT_TRUE(bytesWith("1", "101") == bytesWith("4", "500")) << level;
  }
}

TEST(Hdf5Chunks, ADamagedChunkFailsOnlyAJobThatReadsIt) {
  const Folder folder;
  store(folder, "words.h5", {"modules.h5.compression=1"});
  withH5py(folder, "words.h5", R"(
spare = f.create_dataset('tables/words/columns/spare', data=f['tables/words/columns/word'][:],
                         chunks=(1000,), compression='gzip')
_, packed = spare.id.read_direct_chunk((5000,))
spare.id.write_direct_chunk((5000,), packed[:100] + bytes(8) + packed[108:]))");
  EXPECT_TRUE(wordsIn(folder, {"words.h5"}) == manyWords());

  TestJob all = reading(folder, {"words.h5"});
  all.set("modules.csv={type='CsvWriter', table='source', file='" + folder / "all.csv'}");
  EXPECT_THAT(errorOf(all), AllOf(HasSubstr("words.h5"), HasSubstr("columns/spare")));
  EXPECT_FALSE(fs::exists(folder / "all.csv"));
}

TEST(Hdf5Chunks, FilesNeedAgreeOnlyInTheColumnsThatAreRead) {
  const Folder folder;
  for (const std::string file : {"a.h5", "b.h5", "c.h5"}) store(folder, file);
  withH5py(folder, "b.h5", "f['tables/words/columns/a'] = f['tables/words/columns/word'][:] * 0.5");
  withH5py(folder, "c.h5", "f.move('tables/words/columns/word', 'tables/words/columns/other')");
  WordEvents twice = manyWords();
  twice.insert(twice.end(), manyWords().begin(), manyWords().end());

  EXPECT_TRUE(wordsIn(folder, {"b.h5", "a.h5"}, {"job.batch=300"}) == twice);
  TestJob job = reading(folder, {"a.h5", "c.h5"});
  job.keep<Words>("source.words");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("c.h5"), HasSubstr("has no column word")));
}

TEST(Hdf5Chunks, AFileThatShrinksWhileItIsReadFailsTheJob) {
  const Folder folder;
  store(folder, "words.h5");
  TestJob job = reading(folder, {"words.h5"});
  job.set("job.debug=true");
  job.watch<Words>("source.words", [&](const Event& event, const auto& /*words*/) {
    if (event.number() == 3) fs::resize_file(folder / "words.h5", 100'000);
  });
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("words.h5"), HasSubstr("truncated")));
}

TEST(Hdf5Chunks, AFileThatIsOpenForWritingIsRefusedWithACure) {
  const Folder folder;
  store(folder, "words.h5");
  folder.write("job.toml", "source = {type = 'Hdf5Source', files = ['words.h5']}");
  EXPECT_THAT(folder.run("flock words.h5 convoy run job.toml").err,
              HasSubstr("set HDF5_USE_FILE_LOCKING=FALSE"));
  folder.must("HDF5_USE_FILE_LOCKING=FALSE flock words.h5 convoy run job.toml");
}

}  // namespace convoy::test
