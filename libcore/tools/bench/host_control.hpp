// The host MPI's control variables (MPI_T), and forcing its own algorithms with them. Failures throw Error.
// Defined in ranks/, once for each ABI.
#pragma once

#include "bench/stage.hpp"

namespace colltool::bench {

class Control {
 public:
  virtual ~Control() = default;

  virtual std::string description() const = 0;
  // Of a text variable.
  virtual std::string text() const = 0;
  // Of an int.
  virtual int number() const = 0;
  virtual void set(int value) const = 0;
};

// Null if the host has none of that name. It lasts as long as the process.
const Control* find_control(const std::string& name);

struct Forcing {
  std::vector<std::pair<const Control*, int>> values;
  bool binds_communicator = false;  // The host reads them when it makes one, not at each call.
};

// The variables hold these values only for the timed call, since the stage's own collectives would obey them
// too.
class ForcedAlgorithm {
 public:
  // Collective, as is destruction.
  ForcedAlgorithm(const Stage& stage, std::string name, Forcing forcing);
  ForcedAlgorithm(const ForcedAlgorithm&) = delete;
  ForcedAlgorithm& operator=(const ForcedAlgorithm&) = delete;
  ~ForcedAlgorithm();

  const std::string& name() const { return name_; }
  // The one to call on, between apply() and lift().
  const Stage::Communicator& communicator() const;
  void apply() const;
  void lift() const;

 private:
  const Stage& stage_;
  std::string name_;
  std::vector<std::pair<const Control*, int>> forced_, usual_;
  std::unique_ptr<Stage::Communicator> own_;
};

}  // namespace colltool::bench
