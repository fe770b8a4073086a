#include "predict/simulation.hpp"

#include <fmt/format.h>

#include <queue>

#include "base/error.hpp"
#include "predict/wires.hpp"

namespace colltool::predict {
namespace {

template <typename Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

class Simulation final : public Network::Driver {
 public:
  Simulation(const Workload& workload, const Cluster& cluster, Network& network, double deadline,
             std::vector<Span>* spans)
      : workload_(workload),
        tasks_(workload.tasks),
        seating_(cluster.seating),
        costs_(cluster.costs),
        deadline_(deadline),
        spans_(spans),
        wires_(network, seating_.nodes * seating_.cards),
        states_(tasks_.size()),
        processors_(seating_.ranks()),
        arrivals_(workload.meetings.size()) {
    if (spans_ != nullptr) spans_->assign(tasks_.size(), {});
    for (uint32_t task = 0; task < tasks_.size(); ++task) prepare(task);
    settle();
  }

  double result() const {
    if (is_late()) return INFINITY;
    const auto stuck = std::ranges::find(states_, false, &State::is_finished);
    if (stuck == states_.end()) return end_;
    throw Error(fmt::format("rank {} waits for ever; `colltool plan` tells why",
                            tasks_[stuck - states_.begin()].rank));
  }

  void flow_ended(uint32_t flow, double now) override {
    wires_.end(flow, now, [&](uint32_t send, double time, double latency) {
      events_.push({time, Event::left, send});
      events_.push({time + latency, Event::arrived, tasks_[send].partner});
    });
  }

  Pause resume(double now) override {
    const double horizon = now + wires_.tolerance();
    while (!events_.empty() && events_.top().time <= horizon && !is_late()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      end_ = std::max(end_, now_);
      handle(event);
      settle();
    }
    constexpr double at_once = 1e6;  // The network must be empty for its next run.
    if (is_late()) return {INFINITY, at_once};
    wires_.launch(now);
    return {events_.empty() ? INFINITY : events_.top().time, wires_.tolerance()};
  }

 private:
  struct Event {
    enum Kind : uint8_t { left, arrived, worked };
    double time;
    Kind kind;
    uint32_t task;

    auto operator<=>(const Event&) const = default;
  };

  struct State {
    uint32_t unmet = 0;
    // What must happen before a send's message can leave, or before a receive can take its message.
    uint8_t hurdles = 0;
    bool is_finished = false;
  };

  struct Processor {
    LeastFirst<std::pair<uint8_t, uint32_t>> ready;  // tasks, after their urgency
    bool is_busy = false;
    double free_from = 0;
  };

  bool is_late() const { return end_ > deadline_; }
  bool is_on_node(uint32_t message) const {
    return seating_.node_of(tasks_[message].rank) == seating_.node_of(tasks_[tasks_[message].partner].rank);
  }
  bool is_eager(uint32_t send) const { return tasks_[send].bytes <= costs_.eager_bytes; }

  // Messages between two ranks share a connection, so one leaves after the other.
  void prepare(uint32_t id) {
    const Workload::Task& task = tasks_[id];
    State& state = states_[id];
    state.unmet = task.dependencies;
    if (task.kind == StepKind::recv) state.hurdles = 2;  // its posting, and the message
    if (task.kind == StepKind::send) {
      state.hurdles += is_eager(id) ? 1 : 2;  // its posting, and that of the receive
      if (task.next_in_stream != Workload::none) ++states_[task.next_in_stream].hurdles;
    }
    if (state.unmet == 0) unblocked_.push_back(id);
  }

  void release(uint32_t task) {
    if (task != Workload::none && --states_[task].unmet == 0) unblocked_.push_back(task);
  }

  void finish(uint32_t task) {
    states_[task].is_finished = true;
    for (const uint32_t next : workload_.successors_of(task)) release(next);
  }

  // As in the engine, messages go before local work.
  void enqueue(uint32_t id) {
    const Workload::Task& task = tasks_[id];
    const uint8_t urgency = task.kind == StepKind::send ? 0 : task.kind == StepKind::recv ? 1 : 2;
    processors_[task.rank].ready.emplace(urgency, id);
    stirred_.push_back(task.rank);
  }

  void clear_hurdle(uint32_t id) {
    if (id == Workload::none || --states_[id].hurdles != 0) return;
    const Workload::Task& task = tasks_[id];
    if (task.kind == StepKind::recv) return enqueue(id);
    if (is_on_node(id)) return events_.push({now_ + Costs::latency_on_node, Event::arrived, task.partner});
    wires_.add(id, seating_.card_of(task.rank), seating_.card_of(tasks_[task.partner].rank), task.bytes,
               now_);
  }

  void begin(uint32_t id) {
    const Workload::Task& task = tasks_[id];
    if (task.kind == StepKind::fence) return finish(id);
    if (task.kind == StepKind::recv) {
      release(task.next_in_stream);
      clear_hurdle(id);
      if (!is_eager(task.partner)) clear_hurdle(task.partner);
    } else if (task.kind != StepKind::collective) {
      enqueue(id);
    } else if (const auto& members = workload_.meetings[task.partner].tasks;
               ++arrivals_[task.partner] == members.size()) {
      for (const uint32_t member : members) enqueue(member);
    }
  }

  double seconds_of(uint32_t id) const {
    const Workload::Task& task = tasks_[id];
    switch (task.kind) {
      case StepKind::collective: return Costs::local_step + workload_.meetings[task.partner].seconds;
      case StepKind::copy:
        return Costs::local_step + task.pieces * Costs::copied_piece + task.bytes / Costs::copy_bandwidth;
      case StepKind::reduce: return Costs::local_step + task.bytes / Costs::reduce_bandwidth;
      default:
        if (!is_on_node(id)) return costs_.overhead;
        return Costs::overhead_on_node +
               (task.kind == StepKind::recv ? tasks_[task.partner].bytes / Costs::bandwidth_on_node : 0);
    }
  }

  // Does all that takes no time, and then gives each idle processor its most urgent task.
  void settle() {
    while (!unblocked_.empty()) {
      const uint32_t task = unblocked_.back();
      unblocked_.pop_back();
      begin(task);
    }
    for (const int32_t rank : stirred_) {
      Processor& processor = processors_[rank];
      if (processor.is_busy || processor.ready.empty()) continue;
      const uint32_t task = processor.ready.top().second;
      processor.ready.pop();
      processor.is_busy = true;
      const double start = std::max(now_, processor.free_from);
      processor.free_from = start + seconds_of(task);
      events_.push({processor.free_from, Event::worked, task});
      if (spans_ != nullptr) (*spans_)[task] = {start, processor.free_from};
    }
    stirred_.clear();
  }

  void handle(const Event& event) {
    const uint32_t id = event.task;
    const Workload::Task& task = tasks_[id];
    if (event.kind == Event::arrived) return clear_hurdle(id);
    if (event.kind == Event::left) {
      if (!is_eager(id)) finish(id);
      return clear_hurdle(task.next_in_stream);
    }
    processors_[task.rank].is_busy = false;
    stirred_.push_back(task.rank);
    if (task.kind == StepKind::send) {
      release(task.next_in_stream);
      clear_hurdle(id);
      if (is_on_node(id)) clear_hurdle(task.next_in_stream);
      if (!is_eager(id)) return;
    }
    finish(id);
    if (task.kind == StepKind::recv && is_on_node(id) && !is_eager(task.partner)) finish(task.partner);
  }

  const Workload& workload_;
  const std::vector<Workload::Task>& tasks_;
  const Seating& seating_;
  const Costs& costs_;
  double deadline_;
  std::vector<Span>* spans_;

  Wires wires_;
  std::vector<State> states_;
  std::vector<Processor> processors_;
  std::vector<uint32_t> arrivals_;  // at each meeting
  LeastFirst<Event> events_;
  std::vector<uint32_t> unblocked_;
  std::vector<int32_t> stirred_;  // ranks whose processors may have something to start
  double now_ = 0, end_ = 0;
};

}  // namespace

double simulate(const Workload& workload, const Cluster& cluster, Network& network, double deadline,
                std::vector<Span>* spans) {
  Simulation simulation(workload, cluster, network, deadline, spans);
  network.run(simulation);
  return simulation.result();
}

}  // namespace colltool::predict
