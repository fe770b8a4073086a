#include "plan/check/trace.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "plan/check/fault.hpp"

namespace colltool::plan {
namespace {

using Event = Trace::Event;

bool is_message(const Step& step) { return step.kind == StepKind::send || step.kind == StepKind::recv; }

// One message as one side sees it. Sorted, the two sides of each message are in the same position.
struct Endpoint {
  int32_t source, target;
  uint64_t tag;
  uint32_t step;  // Steps of a stream ascend.

  auto route() const { return std::tie(source, target, tag); }
  bool operator<(const Endpoint& other) const {
    return std::tie(source, target, tag, step) < std::tie(other.source, other.target, other.tag, other.step);
  }
};

void pair_up(const Programs& programs, const Endpoint* send, const Endpoint* recv, Trace& trace) {
  if (recv == nullptr || (send != nullptr && send->route() < recv->route())) {
    throw Fault("unmatched", fmt::format("rank {}: no receive matches {}", send->source,
                                         programs[send->source].name(send->step)));
  }
  if (send == nullptr || recv->route() < send->route()) {
    throw Fault("unmatched", fmt::format("rank {}: no send matches {}", recv->target,
                                         programs[recv->target].name(recv->step)));
  }
  const Program &sender = programs[send->source], &receiver = programs[send->target];
  if (sender.plan.steps[send->step].bytes != receiver.plan.steps[recv->step].bytes) {
    throw Fault("unmatched", fmt::format("rank {}: {} differs in size from rank {}'s {}", send->source,
                                         sender.name(send->step), send->target, receiver.name(recv->step)));
  }
  trace.partners[send->source][send->step] = recv->step;
  trace.partners[send->target][recv->step] = send->step;
}

void match_messages(const Programs& programs, Trace& trace) {
  std::vector<std::vector<Endpoint>> sends(programs.size()), recvs(programs.size());  // by source
  for (int32_t rank = 0; rank < static_cast<int32_t>(programs.size()); ++rank) {
    const Program& program = programs[rank];
    trace.partners.emplace_back(program.plan.steps.size());
    for (uint32_t index = 0; index < program.plan.steps.size(); ++index) {
      const Step& step = program.plan.steps[index];
      if (step.kind == StepKind::send)
        sends[rank].push_back({rank, step.peer, program.tag(step.stream), index});
      if (step.kind == StepKind::recv)
        recvs[step.peer].push_back({step.peer, rank, program.tag(step.stream), index});
    }
  }
  for (size_t source = 0; source < programs.size(); ++source) {
    std::vector<Endpoint>&out = sends[source], &in = recvs[source];
    std::sort(out.begin(), out.end());
    std::sort(in.begin(), in.end());
    for (size_t i = 0; i < std::max(out.size(), in.size()); ++i) {
      pair_up(programs, i < out.size() ? &out[i] : nullptr, i < in.size() ? &in[i] : nullptr, trace);
    }
  }
}

class Simulation {
 public:
  Simulation(const Programs& programs, Trace& trace)
      : programs_(programs), trace_(trace), states_(programs.size()) {
    for (int32_t rank = 0; rank < static_cast<int32_t>(programs.size()); ++rank) {
      const std::vector<Step>& steps = programs[rank].plan.steps;
      states_[rank].reserve(steps.size());
      for (uint32_t index = 0; index < steps.size(); ++index) {
        const bool has_turn = steps[index].stream < 0 || steps[index].position == 0;
        states_[rank].push_back({steps[index].dependencies + (has_turn ? 0 : 1)});
        if (states_[rank].back().waits == 0) ready_.push_back({rank, index});
      }
      total_ += steps.size();
    }
    trace_.events.reserve(total_);
  }

  void run() {
    while (!ready_.empty()) {
      const Event next = ready_.back();
      ready_.pop_back();
      start(next);
    }
    if (trace_.events.size() != total_) throw Fault("deadlock", describe_cycle());
  }

 private:
  struct State {
    uint32_t waits;  // for steps to finish, and for its turn in its stream
    uint32_t round = 0;
    bool started = false, finished = false;
  };

  State& state(Event at) { return states_[at.rank][at.step]; }
  const Step& step(Event at) const { return programs_[at.rank].plan.steps[at.step]; }
  Event partner(Event at) const { return {step(at).peer, trace_.partners[at.rank][at.step]}; }
  const std::vector<uint32_t>& stream(Event at) const {
    return programs_[at.rank].plan.streams[step(at).stream];
  }

  void release(Event at, uint32_t round) {
    State& next = state(at);
    next.round = std::max(next.round, round);
    if (--next.waits == 0) ready_.push_back(at);
  }

  void start(Event at) {
    const Step& own = step(at);
    const uint32_t round = state(at).round;
    state(at).started = true;
    if (own.stream >= 0 && own.position + 1 < stream(at).size())
      release({at.rank, stream(at)[own.position + 1]}, round);
    if (!is_message(own)) return finish(at, round);
    const Event other = partner(at);
    if (!state(other).started) return;
    const uint32_t arrival = std::max(round, state(other).round) + 1;
    trace_.rounds = std::max(trace_.rounds, arrival);
    finish(own.kind == StepKind::send ? at : other, arrival);
    finish(own.kind == StepKind::send ? other : at, arrival);
  }

  void finish(Event at, uint32_t round) {
    state(at).finished = true;
    trace_.events.push_back(at);
    for_successors(programs_[at.rank].plan, at.step, [&](uint32_t next) { release({at.rank, next}, round); });
  }

  // For each step that has not started, an unfinished one of its rank that it waits for.
  std::vector<uint32_t> blockers_on(int32_t rank) {
    const Plan& plan = programs_[rank].plan;
    std::vector<uint32_t> blockers(plan.steps.size());
    for (const std::vector<uint32_t>& steps : plan.streams) {
      for (size_t i = 1; i < steps.size(); ++i) blockers[steps[i]] = steps[i - 1];
    }
    for (uint32_t index = 0; index < plan.steps.size(); ++index) {
      if (!state({rank, index}).finished)
        for_successors(plan, index, [&](uint32_t next) { blockers[next] = index; });
    }
    return blockers;
  }

  std::string describe_cycle() {
    Event at{0, 0};
    while (at.step == states_[at.rank].size() || state(at).finished) {
      at = at.step == states_[at.rank].size() ? Event{at.rank + 1, 0} : Event{at.rank, at.step + 1};
    }
    std::vector<std::vector<uint32_t>> blockers(programs_.size());
    const auto blocker = [&](Event stuck) {
      if (state(stuck).started) return partner(stuck);
      if (blockers[stuck.rank].empty()) blockers[stuck.rank] = blockers_on(stuck.rank);
      return Event{stuck.rank, blockers[stuck.rank][stuck.step]};
    };
    std::vector<Event> path;
    std::map<std::pair<int32_t, uint32_t>, size_t> visited;
    for (; visited.try_emplace({at.rank, at.step}, path.size()).second; at = blocker(at)) path.push_back(at);
    constexpr size_t most_shown = 8;
    std::vector<std::string> names;
    size_t length = 0;
    for (size_t i = visited[{at.rank, at.step}]; i < path.size(); ++i) {
      if (!is_message(step(path[i])) || ++length > most_shown) continue;
      names.push_back(fmt::format("rank {}'s {}", path[i].rank, programs_[path[i].rank].name(path[i].step)));
    }
    if (length > most_shown) names.push_back(fmt::format("{} more", length - most_shown));
    return "these steps wait for one another in a cycle, since a send may wait for its receive: " +
           join(names, ", then ");
  }

  const Programs& programs_;
  Trace& trace_;
  std::vector<std::vector<State>> states_;
  std::vector<Event> ready_;
  size_t total_ = 0;
};

// For each rank, a bit for each of the 64 ranks from `first` on of whose start it has heard at its end.
std::vector<uint64_t> hearsay(const Programs& programs, const Trace& trace, size_t first) {
  std::vector<uint64_t> heard(programs.size());
  std::vector<std::vector<uint64_t>> by_step(programs.size());
  for (size_t rank = 0; rank < programs.size(); ++rank) {
    if (rank - first < 64) heard[rank] = uint64_t{1} << (rank - first);
    by_step[rank].assign(programs[rank].plan.steps.size(), heard[rank]);
  }
  for (const auto& [rank, index] : trace.events) {
    const Step& step = programs[rank].plan.steps[index];
    std::vector<uint64_t>& own = by_step[rank];
    const uint64_t known =
        own[index] | (step.kind == StepKind::recv ? by_step[step.peer][trace.partners[rank][index]] : 0);
    for_successors(programs[rank].plan, index, [&](uint32_t next) { own[next] |= known; });
    heard[rank] |= known;
  }
  return heard;
}

}  // namespace

Trace simulate(const Programs& programs) {
  Trace trace;
  match_messages(programs, trace);
  Simulation(programs, trace).run();
  return trace;
}

void check_barrier(const Programs& programs, const Trace& trace) {
  for (size_t first = 0; first < programs.size(); first += 64) {
    const std::vector<uint64_t> heard = hearsay(programs, trace, first);
    for (size_t rank = 0; rank < programs.size(); ++rank) {
      const size_t unheard = std::countr_one(heard[rank]);
      if (unheard == 64 || first + unheard >= programs.size()) continue;
      throw Fault("early-exit", fmt::format("rank {} can leave the barrier before rank {} has entered it",
                                            rank, first + unheard));
    }
  }
}

}  // namespace colltool::plan
