#include "halves.hpp"

namespace colltool::p2p {
namespace {

void send_block(Builder& b, int peer, Place area, colltool_block block) {
  send_data(b, peer, area + block.offset, block.bytes);
}
void recv_block(Builder& b, int peer, Place area, colltool_block block) {
  recv_data(b, peer, area + block.offset, block.bytes);
}

int last_round(const Halvings& rounds) { return static_cast<int>(rounds.size()) - 1; }

}  // namespace

Place combine_halves(Builder& b, const Halvings& rounds, Place held, Place work) {
  for (const auto& [peer, kept, given] : rounds) {
    const Place mine = held + kept.offset, sum = work + kept.offset;
    const Place arrived = held == work ? b.scratch(kept.bytes) : sum;
    const bool is_low = kept.offset < given.offset;
    recv_data(b, peer, arrived, kept.bytes);
    send_block(b, peer, held, given);
    b.reduce(sum, is_low ? mine : arrived, is_low ? arrived : mine, kept.bytes);
    held = work;
  }
  return held;
}

void exchange_halves(Builder& b, const Halvings& rounds, Place area) {
  for (int at = last_round(rounds); at >= 0; --at) {
    recv_block(b, rounds[at].peer, area, rounds[at].given);
    send_block(b, rounds[at].peer, area, rounds[at].kept);
  }
}

void gather_halves(Builder& b, const Halvings& rounds, int parent_round, Place area) {
  for (int at = last_round(rounds); at > parent_round; --at)
    recv_block(b, rounds[at].peer, area, rounds[at].given);
  if (parent_round >= 0) send_block(b, rounds[parent_round].peer, area, rounds[parent_round].kept);
}

void scatter_halves(Builder& b, const Halvings& rounds, int parent_round, Place area) {
  if (parent_round >= 0) recv_block(b, rounds[parent_round].peer, area, rounds[parent_round].kept);
  for (int at = parent_round + 1; at <= last_round(rounds); ++at) {
    wait_if_long(b, rounds[at].given.bytes);
    send_block(b, rounds[at].peer, area, rounds[at].given);
  }
}

void complete_halves(Builder& b, const Halvings& rounds, int parent_round, Place area) {
  for (int at = last_round(rounds); at > parent_round; --at) {
    wait_if_long(b, rounds[at].kept.bytes);
    send_block(b, rounds[at].peer, area, rounds[at].kept);
  }
  if (parent_round < 0) return;
  recv_block(b, rounds[parent_round].peer, area, rounds[parent_round].given);
  exchange_halves(b, {rounds.begin(), rounds.begin() + parent_round}, area);
}

}  // namespace colltool::p2p
