#include "team/context.hpp"

#include "base/error.hpp"
#include "base/floating_point.hpp"
#include "topology/progress_cpus.hpp"

namespace colltool::team {

using namespace std::chrono_literals;

Context::Context(Process& process, std::unique_ptr<engine::Transport> transport, Exchange& exchange)
    : process_(process),
      transport_(std::move(transport)),
      rank_(exchange.rank()),
      ranks_(exchange.ranks()),
      tags_(transport_->mail_tag()),
      sleep_after_(std::min<int64_t>(process.settings.number("sleep_after"), INT32_MAX)) {
  const WithoutTraps without_traps;
  configuration_ = agree_on_configuration(process, exchange);
  if (configuration_.refusal != nullptr) return;
  replace_policy(configuration_.policy);
  read_disabled();
  node_ = explore_node(process, exchange, configuration_.longest_cpu_list);

  // Now, although it may never work: a rank that found no thread later could not tell the others.
  Abilities own = process.abilities;
  const bool is_needed = !std::ranges::all_of(disabled_[0], std::identity());
  const std::string why_no_thread = is_needed ? start_thread() : "";
  own.progress_thread = thread_.has_value();
  conditions_ = agree_on_conditions(own, why_no_thread, process.sign_of_gpu, node_, exchange);
  if (conditions_.refusal != nullptr || !abilities().progress_thread) thread_.reset();
  if (conditions_.refusal == nullptr) layout_ = gather_layout(node_, exchange);
}

void Context::read_disabled() {
  for (const std::string& word : process_.settings.words("disable")) {
    for (Collective collective : all_collectives) {
      const bool all_forms = word == "all" || word == name_of(collective);
      disabled_[1][collective] |= all_forms;
      disabled_[0][collective] |=
          all_forms || word == "nonblocking" || word == call_name(collective, Form::nonblocking);
    }
  }
}

std::string Context::start_thread() try {
  if (!process_.why_no_thread.empty()) return process_.why_no_thread;
  engine::NodePeers peers = own_node_peers();
  peers.sends_messages = process_.abilities.threads_may_message;
  thread_.emplace(process_.engine, std::move(peers), [this] {
    topology::bind_progress_thread(process_.settings.text("progress_binding"), process_.cpus, node_.cpus,
                                   node_.rank);
  });
  return "";
} catch (const Error& error) {
  return error.what();
}

engine::NodePeers Context::own_node_peers() {
  node::Arena* arena = node_.arena.get();
  return {.node_sleepers = arena != nullptr ? &arena->sleepers() : &unshared_sleepers_,
          .self = arena != nullptr ? &arena->presence(node_.rank) : &unshared_presence_,
          .oversubscribed = node_.oversubscribed,
          .sleep_after = sleep_after_ != 0ms || !node_.oversubscribed ? sleep_after_ : 2ms};
}

std::shared_ptr<const selection::Policy> Context::policy() {
  const std::scoped_lock lock(mutex_);
  return configuration_.policy;
}

void Context::replace_policy(std::shared_ptr<const selection::Policy> policy) {
  const std::scoped_lock lock(mutex_);
  plans_on_one_node_ = selection::plans_on_one_node(*policy, process_.registry);
  has_only_default_rules_ = selection::has_only_default_rules(*policy);
  configuration_.policy = std::move(policy);
  tables_.clear();
}

std::shared_ptr<const SelectionTable> Context::table(const selection::TeamFacts& facts,
                                                     Collective collective) {
  const std::scoped_lock lock(mutex_);
  auto& table = tables_[{facts, collective}];
  if (!table) {
    // The default for a rank that is alone is the host MPI, which may lack large counts and the C API's
    // drivers.
    selection::TeamFacts asked = facts;
    if (facts.ranks == 1 && facts.level == rules::Level::global_communicator && has_only_default_rules_ &&
        !abilities().uses_only_mpi && !facts.gpu_buffers)
      asked.level = rules::Level::intra_node;
    table = std::make_shared<const SelectionTable>(
        select(*configuration_.policy, process_.registry, asked, collective));
  }
  return table;
}

}  // namespace colltool::team
