#include "devices/host_limits.hpp"

#include "support/jobs.hpp"

namespace convoy::test {

TEST(HostLimits, AreTheLowestOfAGroupAndItsParentsInBothVersions) {
  for (const char* groups : {R"(
           echo 0::/job/task >proc/self/cgroup; cd sys/fs/cgroup; mkdir -p job/task
           echo 1048576 >job/memory.max; echo max >job/task/memory.max
           echo max 100000 >job/cpu.max; echo 250000 100000 >job/task/cpu.max)",
                             R"(
           printf '4:memory:/hidden\n3:cpu,cpuacct:/job\n' >proc/self/cgroup; cd sys/fs/cgroup
           mkdir -p memory cpu,cpuacct/job; echo 1048576 >memory/memory.limit_in_bytes; cd cpu,cpuacct
           echo -1 >cpu.cfs_quota_us; echo 30000 >job/cpu.cfs_quota_us
           echo 10000 | tee cpu.cfs_period_us >job/cpu.cfs_period_us)"}) {
    const Folder folder;
    EXPECT_EQ(detail::HostLimits::read(folder / "").cores, INT_MAX);
    folder.must(std::string("mkdir -p proc/self sys/fs/cgroup") + groups);
    const detail::HostLimits limits = detail::HostLimits::read(folder / "");
    EXPECT_EQ(limits.memoryBytes, 1U << 20);
    EXPECT_EQ(limits.cores, 3);
  }
}

}  // namespace convoy::test
