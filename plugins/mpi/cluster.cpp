/// MPI ends all ranks, with a message, when one of its calls fails, so no status is checked here.
#include <mpi.h>
#include <sched.h>
#include <thread>

#include <convoy/producer.hpp>
#include <convoy/services/cluster.hpp>

namespace convoy::mpi {

namespace {

enum Request : int { Ticket, Farewell, Stop };  // NOLINT(performance-enum-size): these are MPI tags

constexpr std::int64_t noMoreTickets = INT64_MAX / 2;

/// MPI's own waits spin, and would take a core from the job.
void await(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE,
           const std::atomic<bool>* cancelled = nullptr) {
  for (int done = 0; MPI_Test(&request, &done, status), done == 0;) {
    if (cancelled != nullptr && *cancelled) return;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

/// Rank 0 works like the others, and hands out tickets from a thread of its own. Between `begin`
/// and `end`, only that thread calls MPI there.
class MpiCluster final : public Cluster {
 public:
  MpiCluster() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    if (threading < MPI_THREAD_SERIALIZED) throw Error("this MPI cannot be used with threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &localRank_);
    MPI_Comm_size(machine, &localSize_);
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
    localCores_ = CPU_COUNT(&cores);
    MPI_Comm_free(&machine);
  }
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;
  ~MpiCluster() override { stopServing(); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int localRank() const override { return localRank_; }
  int localSize() const override { return localSize_; }
  int localCores() const override { return localCores_; }

  std::string begin(const std::string& text) override {
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
    std::string shared = rank_ == 0 ? text : std::string(length, '\0');
    MPI_Bcast(shared.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (rank_ == 0) server_ = std::thread([this] { serve(); });
    return shared;
  }

  std::int64_t nextTicket() override {
    if (rank_ == 0) return tickets_++;
    std::int64_t ticket = 0;
    MPI_Request answer = MPI_REQUEST_NULL;
    MPI_Irecv(&ticket, 1, MPI_INT64_T, 0, Ticket, MPI_COMM_WORLD, &answer);
    MPI_Send(nullptr, 0, MPI_BYTE, 0, Ticket, MPI_COMM_WORLD);
    await(answer);
    return ticket;
  }

  bool end(bool stopped) override {
    if (rank_ == 0) {
      if (stopped) tickets_ = noMoreTickets;
      server_.join();
    } else {
      MPI_Send(nullptr, 0, MPI_BYTE, 0, stopped ? Stop : Farewell, MPI_COMM_WORLD);
    }
    MPI_Request all = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &all);
    await(all);
    MPI_Finalize();
    return tickets_ >= noMoreTickets;
  }

  void abort(int status) override {
    stopServing();
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Abort(MPI_COMM_WORLD, status);
  }

 private:
  void serve() {
    for (int working = size_ - 1; working > 0;) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Status from{};
      MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
      await(request, &from, &stopping_);
      if (stopping_) return;
      if (from.MPI_TAG == Stop) tickets_ = noMoreTickets;
      if (from.MPI_TAG != Ticket) {
        --working;
      } else {
        const std::int64_t ticket = tickets_++;
        MPI_Send(&ticket, 1, MPI_INT64_T, from.MPI_SOURCE, Ticket, MPI_COMM_WORLD);
      }
    }
  }

  void stopServing() {
    stopping_ = true;
    if (server_.joinable()) server_.join();
  }

  int rank_ = 0, size_ = 1, localRank_ = 0, localSize_ = 1, localCores_ = 1;
  std::atomic<std::int64_t> tickets_ = 0;
  std::atomic<bool> stopping_ = false;
  std::thread server_;
};

std::unique_ptr<Cluster> joinCluster() { return std::make_unique<MpiCluster>(); }

}  // namespace

}  // namespace convoy::mpi

extern "C" [[gnu::visibility("default")]] const void* convoyClusterJoiner() {
  static constexpr convoy::ClusterJoiner joiner = convoy::mpi::joinCluster;
  return static_cast<const void*>(&joiner);
}
