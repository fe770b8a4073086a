// The simulator of `colltool predict` for the scripts here, which time one workload on many networks.
// It answers each line of JSON on its standard input with one on its output.
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "predict/planning.hpp"
#include "predict/simulation.hpp"
#include "recording.hpp"
#include "selection/describe.hpp"

namespace colltool::predict {
namespace {

using Json = nlohmann::json;

class Desk {
 public:
  explicit Desk(const Seating& seating) : seating_(seating) {}

  Json answer(const Json& request) try {
    if (request.contains("recording")) return replay(request["recording"]);
    if (request.contains("open")) return open(request["open"]);
    return request.contains("network") ? time(request) : plan(request);
  } catch (const Error& error) {
    return {{"error", error.what()}};
  }

 private:
  Json replay(const std::string& path) {
    WorkloadBuilder builder;
    for (const plan::Program& program : baseline::read_recording(path)) builder.add_rank(program);
    workload_ = builder.finish();
    return {{"messages", workload_.messages}};
  }

  // `rules` go before those in effect.
  Json plan(const Json& request) {
    std::vector<selection::Policy::Layer> layers = layers_;
    rules::Reading reading = rules::read_rules(request["rules"].get<std::string>(), "the request");
    if (!reading.findings.valid()) throw Error("the rules are not valid");
    layers.insert(layers.begin(), {selection::Policy::Source::user_file, std::move(reading.file)});
    const selection::Policy policy(std::move(layers));
    Planner planner(networks_.at(0).first, policy, registry_, request["most_messages"]);
    const Call call{find_collective(request["collective"].get<std::string>()).value(), request["bytes"],
                    request.value("root", 0)};
    const selection::Candidate chosen = planner.default_for(call);
    Json reply = {{"choice", selection::describe_choice(choice_of(chosen))}};
    if (chosen.algorithm == nullptr) return reply;
    Planned planned = planner.plan(call, chosen);
    workload_ = std::move(planned.workload);
    reply.update({{"messages", workload_.messages}, {"steps", planned.steps}});
    return reply;
  }

  Json open(const Json& given) {
    const Cluster cluster(
        seating_,
        {.topology = rules::find_name<Topology>(topology_names, given["topology"].get<std::string>()).value(),
         .latency = given["latency"],
         .bandwidth = given["bandwidth"],
         .taper = given["taper"],
         .nodes_per_switch = given["nodes_per_switch"],
         .is_ragged = given["is_ragged"]},
        {given["overhead"]});
    networks_.emplace_back(cluster, open_network(cluster.fabric));
    return {{"network", networks_.size() - 1}};
  }

  // Null seconds are more than the deadline.
  Json time(const Json& request) {
    const auto& [cluster, network] = networks_.at(request["network"]);
    return {{"seconds", simulate(workload_, cluster, *network, request["deadline"])}};
  }

  Seating seating_;
  const registry::Registry& registry_ = registry::load_plugins();
  std::vector<selection::Policy::Layer> layers_ =
      selection::load_layers(process_settings(), registry_, notice).layers;
  std::vector<std::pair<Cluster, std::unique_ptr<Network>>> networks_;
  Workload workload_;
};

}  // namespace
}  // namespace colltool::predict

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: network_times NODES RANKS_PER_NODE MISSING_ON_THE_LAST\n";
    return 2;
  }
  colltool::predict::Desk desk({std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3])});
  for (std::string line; std::getline(std::cin, line);)
    std::cout << desk.answer(nlohmann::json::parse(line)) << std::endl;
}
