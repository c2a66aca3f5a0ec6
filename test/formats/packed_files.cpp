// Several packed files, which are unpacked at once.
#include <fmt/format.h>

#include "report/json.hpp"
#include "support/jobs.hpp"

namespace convoy::test::packed_files {

constexpr const char* copying = R"(
    source = {type = "CsvSource", table = "Words", event_column = "event"}
    modules.out = {type = "CsvWriter", table = "source", file = "out.csv"})";

TEST(PackedFiles, KeepTheirOrderAndReportTheFirstDamage) {
  const Folder folder;
  folder.write("job.toml", copying);
  folder.must(R"(
      packers=(gzip zstd cat gzip 'xz -0' gzip); echo event,word >expected.csv
      for file in $(seq 10 39); do
        seq $((file * 100000)) $((file * 100000 + file % 4 * 20000)) | sed 's/.*/&,7/' | tee -a expected.csv |
          cat <(echo event,word) - | ${packers[file % 6]} >in_$file
      done
      for threads in 1 2 9; do convoy run job.toml in_* --threads $threads; cmp out.csv expected.csv; done
      truncate -s -9 in_15 in_18)");
  EXPECT_THAT(folder.run("convoy run job.toml in_* --threads 9").err,
              AllOf(HasSubstr("in_15:"), HasSubstr("truncated"), Not(HasSubstr("in_18:"))));
}

TEST(PackedFiles, AGzipHeaderMayHaveEveryFieldAndPauseAnywhere) {
  const Folder folder;
  folder.write("job.toml", copying);
  folder.write("drip.py", R"(
import os, struct, time, zlib
text = b"event,word\n1,2\n"
header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x03\x00abc" + b"name\0" + b"comment\0"
member = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + zlib.compress(text)[2:-4] + struct.pack("<II", zlib.crc32(text), len(text))
open("whole.gz", "wb").write(member)
for byte in member + member:
    os.write(1, bytes([byte]))
    time.sleep(0.003)
)");
  folder.must("$PYTHON drip.py | convoy run job.toml - --set source.event_per=row");
  EXPECT_EQ(folder.read("out.csv"), "event,word,event_series\n1,2,0\n1,2,1\n");
  folder.must("convoy run job.toml whole.gz");
  EXPECT_EQ(folder.read("out.csv"), "event,word\n1,2\n");
}

TEST(PackedFiles, WhatIsUnpackedAheadIsBounded) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory";
#endif
  const Folder folder;
  folder.write("job.toml", "source = {type = 'CsvSource', table = 'Words', event_per = 'row'}");
  // Each file is 250 MB of text, and the store of two workers holds 48 MiB.
  folder.must(R"(
      (echo word,note; yes 1,$(printf %0999d 0) | head -n 250000) | gzip -1 >in.gz
      convoy run job.toml in.gz --threads 2 --report one.json
      convoy run job.toml in.gz in.gz in.gz --force --threads 2 --report three.json)");
  EXPECT_LT(detail::readReport(folder / "three.json").peakResidentBytes,
            detail::readReport(folder / "one.json").peakResidentBytes + (70 << 20));
}

}  // namespace convoy::test::packed_files
