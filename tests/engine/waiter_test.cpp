// How a rank waits, on a clock that only the test moves.
#include <doctest/doctest.h>

#include "engine/engine.hpp"
#include "engine/mail_transport.hpp"
#include "engine/waiter.hpp"

using namespace colltool;
using namespace std::chrono_literals;

namespace {

struct Wait : engine::Clock, testing::MailTransport {
  Wait(testing::PostOffice& office, bool oversubscribed, Time sleep_after)
      : MailTransport(office, 0, 1), peers{&sleepers, &presence, {}, oversubscribed, sleep_after} {}

  Time now() override { return time; }
  void yield() override { time += 500ns; }
  void sleep(std::atomic<uint32_t>& /*word*/, uint32_t /*seen*/, Time limit) override {
    time += limit;
    asleep += limit;
  }
  void progress() override {
    ++host_turns;
    time += messages > 0 ? 300ns : 60ns;
    if (messages > 0) --messages;
  }

  void pass(Time span) {
    asleep = {};
    for (const Time end = time + span; time < end; time += 20ns) waiter.pause();
  }

  Time time{}, asleep{};
  int host_turns = 0;
  int messages = 0;  // The host takes in one a turn.
  std::atomic<uint32_t> sleepers{0};
  node::Presence presence{};
  engine::NodePeers peers;
  engine::Engine engine{*this};
  engine::Waiter waiter{engine, peers, this};
};

}  // namespace

TEST_CASE("a rank with a core to itself never sleeps, and gives the host a turn between any two polls") {
  testing::PostOffice office;
  Wait wait(office, false, 0ms);
  wait.pass(150ms);
  CHECK(wait.asleep == 0ms);
  CHECK(wait.host_turns > 150ms / 90ns);
}

TEST_CASE("a rank that may sleep does so while the host is idle, and stays awake while it has work") {
  testing::PostOffice office;
  for (const bool oversubscribed : {true, false}) {
    Wait wait(office, oversubscribed, 2ms);
    wait.pass(1900us);
    CHECK(wait.asleep == 0ms);
    wait.pass(300ms);
    CHECK(wait.asleep > 270ms);
    wait.messages = 20'000;
    wait.pass(8ms);
    CHECK(wait.messages == 0);
    CHECK(wait.asleep <= 1ms);
    wait.waiter.moved();
    CHECK(wait.sleepers == 0);
  }
}
