/// Habits in which event 3 fails. Each leaves a trap for whatever goes on as if it had not.
#include <alloca.h>

#include "plain/cases.hpp"

namespace convoy::test {

CONVOY_KERNEL void failThird(int /*index*/, int number, Check check) { check(number != 3); }

namespace {

__global__ void failThirdPlainly(int number, Check check) { check(number != 3); }
__global__ void trapThird(int number) {
  if (number == 3) __trap();
}
__global__ void setOne(Word* word) { *word = 1; }

void failByCheck(const Call& c) {
  c.gpu.forEach<failThird>(1, c.number, c.gpu.check("it is the third"));
}
void answer(const Call& c) {
  tripleInto(c, c.out);
  answerFrom(c, c.out);
}

/// Counts the events whose variables have yet to be destroyed.
struct Alive {
  Alive() { ++count(); }
  Alive(const Alive&) = delete;
  Alive& operator=(const Alive&) = delete;
  ~Alive() { --count(); }

  static std::atomic<int>& count() {
    static std::atomic<int> events = 0;
    return events;
  }
};

/// A failed event would never leave this loop, since its kernels are skipped.
void loopUntilSet(const Call& c) {
  Word* flag = c.gpu.zeros<Word>(1).raw();
  failByCheck(c);
  for (Word seen = 0; seen != 1;) {
    setOne<<<1, 1, 0, c.stream>>>(flag);
    cudaMemcpy(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost);
  }
}

struct AtExit {
  std::function<void()> action;
  ~AtExit() { action(); }
};

// NOLINTNEXTLINE(misc-no-recursion)
int descendForever(int depth) {
  auto* frame = static_cast<volatile int*>(alloca(1024));
  *frame = depth;
  return depth < 0 ? 0 : descendForever(depth + 1) + *frame;
}

const bool hasFailingHabits = addCases({
    {"check_skips_launches",
     [](const Call& c) {
       failByCheck(c);
       trapThird<<<1, 1, 0, c.stream>>>(c.number);
       trapThird<<<3000, 32, 0, c.stream>>>(c.number);
       answer(c);
     }},
    {"plain_check_skips_launches",
     [](const Call& c) {
       failThirdPlainly<<<1, 1, 0, c.stream>>>(c.number, c.gpu.check("it is the third"));
       trapThird<<<1, 1, 0, c.stream>>>(c.number);
       answer(c);
     }},
    {"check_skips_unmerged_launches",
     [](const Call& c) {
       failByCheck(c);
       int number = c.number;
       void* argument = &number;
       must(cudaLaunchCooperativeKernel(trapThird, 1, 1, &argument, 0, c.stream));
       answer(c);
     }},
    {"check_unwinds_a_loop",
     [](const Call& c) {
       const Alive alive;
       const AtExit wait{[&] { must(cudaStreamSynchronize(c.stream)); }};
       loopUntilSet(c);
       answer(c);
     }},
    {"check_meets_a_wait_in_a_destructor",
     [](const Call& c) {
       const Alive alive;
       {
         const AtExit wait{[&] { must(cudaStreamSynchronize(c.stream)); }};
         failByCheck(c);
       }
       answer(c);
     }},
    {"check_meets_a_copy_in_a_destructor",
     [](const Call& c) {
       const AtExit loop{[&] { loopUntilSet(c); }};
       answer(c);
     }},
    {"throws_between_waits",
     [](const Call& c) {
       const Alive alive;
       for (int turn = 0; turn <= c.number % 7; ++turn) {
         answer(c);
         must(cudaStreamSynchronize(c.stream));
         if (c.number == 3) throw Error("it is the third");
       }
     }},
    {"runs_out_of_memory_between_waits",
     [](const Call& c) {
       const Alive alive;
       const AtExit wait{[&] { must(cudaStreamSynchronize(c.stream)); }};
       must(cudaStreamSynchronize(c.stream));
       c.scratch<char>(16 << 20);
       answer(c);
     }},
    {"overflows_its_stack", [](const Call& c) { descendForever(c.number == 1 ? 0 : -1); }},
    {"finds_all_unwound",
     [](const Call& c) {
       if (Alive::count() == 0) answer(c);
     }},
});

}  // namespace

}  // namespace convoy::test
