// What a program does while a collective is pending. The amount is fixed, not the time that it takes, so
// anything that steals the core shows.
#pragma once

#include <cstdint>

#include "bench/stage.hpp"

namespace colltool::bench {

enum class WorkKind { sleep, compute };

class Work {
 public:
  // Collective. The work takes about `seconds` when undisturbed, and has one piece more than `tests`.
  Work(Stage& stage, WorkKind kind, double seconds, int tests);

  int pieces() const { return pieces_; }
  void do_piece() const;

 private:
  WorkKind kind_;
  int pieces_;
  double piece_seconds_;
  uint64_t piece_steps_ = 0;
};

}  // namespace colltool::bench
