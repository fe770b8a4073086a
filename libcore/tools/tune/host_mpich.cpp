#include <fmt/format.h>

#include <bit>
#include <climits>
#include <filesystem>

#include "base/loaded_objects.h"
#include "base/mpi_library.hpp"
#include "base/text.hpp"
#include "bench/choices.hpp"
#include "mpich/graft.hpp"
#include "mpich/reader.hpp"
#include "tune/host.hpp"

namespace colltool::tune {
namespace {

using mpich::Algorithm;
using mpich::Layer;
using mpich::Quantity;
using mpich::Test;

// MPICH exports no way to its own trees, but they lie in its library as text.
std::vector<std::string> built_in_texts() {
  std::vector<std::string> texts;
  loaded_object library{};
  if (!open_object_at(&library, mpi_symbol("PMPI_Initialized"))) return texts;
  for (const ElfW(Phdr) & segment : std::span(library.image.dlpi_phdr, library.image.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(library.image.dlpi_addr + segment.p_vaddr),
                                 segment.p_filesz);
    for (size_t at = 0; (at = bytes.find("{\"collective=", at)) != std::string_view::npos;
         at += texts.back().size())
      texts.emplace_back(bytes.substr(at, bytes.find('\0', at) - at));
  }
  close_object(&library);
  return texts;
}

std::string cvar_name(Collective collective, std::string_view ending) {
  return fmt::format("MPIR_CVAR_{}_{}", to_upper(name_of(collective)), ending);
}

// MPI_T shows the variable as a plain int. Its description lists "NAME - TEXT" in the order of the values,
// in 4.0 with nothing between one text and the next name.
std::optional<int> value_named(std::string_view description, const std::string& name) {
  int value = 0;
  for (size_t at = 0; (at = description.find(" - ", at + 1)) != std::string_view::npos; ++value) {
    const std::string_view before = trim(description.substr(0, at));
    if (before.ends_with(name) && !before.ends_with("_" + name)) return value;
  }
  return std::nullopt;
}

// The variable that gives a parameter when the algorithm is forced; null if there is none.
const bench::Control* parameter_control(const Algorithm& algorithm, std::string_view parameter) {
  constexpr std::pair<std::string_view, std::string_view> endings[] = {
      {"tree_type", "TREE_TYPE"},
      {"chunk_size", "TREE_PIPELINE_CHUNK_SIZE"},
      {"buffer_per_child", "TREE_BUFFER_PER_CHILD"},
      {"is_non_blocking", "IS_NON_BLOCKING"},
      {"recv_pre_posted", "RECV_PRE_POST"},
      {"single_phase_recv", "RECEXCH_SINGLE_PHASE_RECV"}};
  const std::string& name = algorithm.name;
  const std::string_view radix = name.ends_with("tree")            ? "TREE_KVAL"
                                 : name == "k_brucks"              ? "BRUCKS_KVAL"
                                 : name == "k_dissemination"       ? "DISSEM_KVAL"
                                 : name == "recursive_multiplying" ? "RECURSIVE_MULTIPLYING_KVAL"
                                                                   : "RECEXCH_KVAL";
  const auto* known =
      std::ranges::find(endings, parameter, &std::pair<std::string_view, std::string_view>::first);
  if (parameter != "k" && known == std::end(endings)) return nullptr;
  return bench::find_control(cvar_name(algorithm.call.collective, parameter == "k" ? radix : known->second));
}

// What tells calls like the measured ones from all others. Tests of the communicator come first, where MPICH
// settles them once.
std::vector<Test> like_measured(Collective collective, const selection::TeamFacts& team) {
  const auto ranks = static_cast<uint64_t>(team.ranks);
  const uint64_t per_node = (ranks + team.nodes - 1) / team.nodes;
  std::vector<Test> tests = {no(Quantity::inter), at_least(Quantity::ranks, ranks),
                             at_most(Quantity::ranks, ranks)};
  // This keeps the parts of larger communicators out.
  if (team.nodes < team.ranks) tests.push_back(yes(Quantity::parent));
  tests.push_back(team.nodes == 1 ? yes(Quantity::one_node) : no(Quantity::one_node));
  if (team.nodes > 1 && per_node > 1)
    tests.push_back(at_least(Quantity::ranks_per_node, mpich::half_steps(per_node - 1, 1) + 1));
  if (team.nodes > 1) tests.push_back(at_most(Quantity::ranks_per_node, mpich::half_steps(per_node, 1)));
  // In 4.0, reduce_scatter's pairwise aborts on unequal blocks in place.
  for (const Test& test : {yes(Quantity::built_in), yes(Quantity::commutative), no(Quantity::in_place),
                           yes(Quantity::regular)}) {
    if (is_defined(test.quantity, {collective})) tests.push_back(test);
  }
  return tests;
}

void add_size_tests(std::vector<Test>& tests, const HostChoices& choices, const Range& bytes) {
  if (bytes == Range{}) return;
  const bool has_own = is_defined(Quantity::avg_bytes, {choices.collective});
  const Quantity quantity = has_own ? Quantity::avg_bytes : Quantity::total_bytes;
  const uint64_t factor = has_own ? 1 : choices.team.ranks;
  tests.push_back(at_least(quantity, std::min<uint64_t>(bytes.min * factor, INT_MAX)));
  tests.push_back(at_most(quantity, std::min<uint64_t>(bytes.max * factor, INT_MAX)));
}

class MpichHost final : public Host {
 public:
  MpichHost(int major, int minor)
      : release_(major == 4 && minor == 0 ? rules::Target::mpich_4_0 : rules::Target::mpich_5_0),
        is_between_releases_(major == 4 && minor > 0) {}

  bool sees_size(Collective collective) const override {
    return has_message_size(collective) && is_defined(Quantity::total_bytes, {collective}) &&
           !mpich::counts_elements({collective});
  }

  std::vector<Entrant> entrants(Collective collective, const selection::TeamFacts& team) const override {
    const auto ranks = static_cast<uint64_t>(team.ranks);
    const mpich::Calls measured = mpich::Calls({collective}).where(like_measured(collective, team));
    std::vector<Entrant> list;
    for (const Algorithm& algorithm : mpich::all_algorithms()) {
      if (algorithm.layer != Layer::generic || algorithm.call != measured.call() ||
          !algorithm.is_in(release_))
        continue;
      if ((is_between_releases_ && !algorithm.in_4_0) || (algorithm.name == "smp" && team.nodes == 1))
        continue;
      const auto is_met = [&](const Test& need) {
        return need == no(Quantity::few) || measured.all_meet(need);
      };
      if (!std::ranges::all_of(algorithm.needs, is_met) || !value_of(algorithm)) continue;
      Entrant entrant = {{"mpich", algorithm.name}};
      if (std::ranges::count(algorithm.needs, no(Quantity::few)) != 0)
        entrant.bytes.min = std::bit_floor(ranks) * sizeof(double);
      if (add_parameters(entrant, algorithm, team.ranks)) list.push_back(std::move(entrant));
    }
    if (list.size() < 2) list.clear();
    return list;
  }

  std::string obstacle(Collective collective, const selection::TeamFacts&) const override {
    for (const char* ending : {"INTRA_ALGORITHM", "COMPOSITION"}) {
      const bench::Control* control = bench::find_control(cvar_name(collective, ending));
      if (control != nullptr && control->number() != 0)
        return cvar_name(collective, ending) + " is set; unset it";
    }
    return "";
  }

  double head_start_seconds() const override { return 50e-9; }

  bench::Forcing forcing(Collective collective, const Entrant& entrant, const Choice& choice) const override {
    const bench::Control& chooser = required_control(cvar_name(collective, "INTRA_ALGORITHM"));
    if (choice == bench::native_choice) return {{{&chooser, 0}}};
    const Algorithm& algorithm = algorithm_of(collective, choice);
    bench::Forcing forcing = {{{&chooser, *value_of(algorithm)}}};
    for (const auto& [name, value] : with_defaults(entrant, choice).parameters)
      forcing.values.emplace_back(parameter_control(algorithm, name), value);
    if (mpich::passing_composition(collective) == nullptr) return forcing;
    const bench::Control& devices = required_control("MPIR_CVAR_DEVICE_COLLECTIVES");
    const std::string description = devices.description();
    if (devices.number() == value_named(description, "all"))
      forcing.values.emplace_back(&devices, *value_named(description, "percoll"));
    forcing.values.emplace_back(&required_control(cvar_name(collective, "DEVICE_COLLECTIVE")), 0);
    return forcing;
  }

  HostFiles files(const std::string& path, const std::vector<HostChoices>& choices) const override {
    HostFiles files;
    for (Layer layer : {Layer::generic, Layer::ch4}) {
      const std::optional<mpich::Tree> built_in = built_in_tree(layer);
      if (!built_in) continue;
      std::filesystem::path file = path;
      if (layer == Layer::ch4) file.replace_extension(".ch4" + file.extension().string());
      const std::optional<mpich::Tree> existing = existing_tree(file, layer, *built_in);
      // It would hand calls over to algorithms that were not measured for them.
      if (existing && !existing_file(path))
        throw Error(fmt::format("{} goes with {}, which is gone; remove it too", printable(file.string()),
                                printable(path)));
      mpich::Tree tree = existing.value_or(*built_in);
      for (const HostChoices& each : choices) add_choices(tree, *built_in, layer, each);
      std::string text = write_tree(tree);
      if (layer == Layer::ch4 && !existing && text == write_tree(*built_in)) continue;
      valid_file(text, file, "so it is not written");
      files.texts.emplace_back(file, std::move(text));
      files.variables.emplace_back(variable_of(layer), std::filesystem::absolute(file).lexically_normal());
    }
    add_inherited(files.variables, "MPIR_CVAR_*DEVICE_COLLECTIVE*");
    return files;
  }

 private:
  static std::optional<int> value_of(const Algorithm& algorithm) {
    const bench::Control* chooser =
        bench::find_control(cvar_name(algorithm.call.collective, "INTRA_ALGORITHM"));
    return chooser != nullptr ? value_named(chooser->description(), algorithm.name) : std::nullopt;
  }

  static const Algorithm& algorithm_of(Collective collective, const Choice& choice) {
    return *std::ranges::find_if(mpich::all_algorithms(), [&](const Algorithm& each) {
      return each.call == mpich::Call{collective} && each.name == choice.algorithm &&
             each.key.find("_inter_") == std::string::npos;
    });
  }

  // False if one of them cannot be both forced and written.
  static bool add_parameters(Entrant& entrant, const Algorithm& algorithm, int ranks) {
    constexpr int largest_radix = 8;
    for (const std::string& name : algorithm.parameters) {
      const bench::Control* control = parameter_control(algorithm, name);
      if (control == nullptr) return false;
      // MPICH has read this one when it started, so it stays as it is.
      if (name == "tree_type") {
        if (!rules::find_name(mpich::tree_types, control->text())) return false;
        continue;
      }
      colltool_parameter parameter = {
          .name = name.c_str(), .default_value = control->number(), .max_value = 1};
      if (name == "k")
        std::tie(parameter.min_value, parameter.max_value) = std::pair(2, std::min(ranks, largest_radix));
      if (name == "chunk_size") std::tie(parameter.max_value, parameter.is_bytes) = std::pair(1 << 24, 1);
      entrant.parameters.push_back(parameter);
    }
    return true;
  }

  static mpich::Tree leaf_of(const HostChoices& choices, const Algorithm& algorithm, const Choice& choice) {
    Entrant entrant;
    add_parameters(entrant, algorithm, choices.team.ranks);
    const Choice full = with_defaults(entrant, choice);
    std::vector<std::string> keys;
    if (rules::find_name(algorithm.parameters, "tree_type"))
      keys.push_back("tree_type=" + parameter_control(algorithm, "tree_type")->text());
    for (const auto& [name, value] : full.parameters) keys.push_back(fmt::format("{}={}", name, value));
    return leaf_for(algorithm, keys);
  }

  // The device's tree sends just those calls to the generic one that have an algorithm there.
  static void add_choices(mpich::Tree& tree, const mpich::Tree& built_in, Layer layer,
                          const HostChoices& choices) {
    const Algorithm* passing = mpich::passing_composition(choices.collective);
    if (layer == Layer::ch4 && passing == nullptr) return;
    for (const Span& span : choices.spans) {
      std::vector<Test> tests = like_measured(choices.collective, choices.team);
      add_size_tests(tests, choices, span.bytes);
      graft(tree, {choices.collective}, tests, built_in);
      if (span.choice == bench::native_choice) continue;
      const Algorithm& algorithm = algorithm_of(choices.collective, span.choice);
      tests.insert(tests.end(), algorithm.needs.begin(), algorithm.needs.end());
      graft(tree, {choices.collective}, tests,
            layer == Layer::ch4 ? leaf_for(*passing, {}) : leaf_of(choices, algorithm, span.choice));
    }
  }

  mpich::File valid_file(const std::string& bytes, const std::string& path, std::string_view advice) const {
    mpich::File file;
    require_valid(rules::read_rules(bytes, path, reading_into(file, {.target = release_})), advice);
    return file;
  }

  std::optional<mpich::Tree> built_in_tree(Layer layer) const {
    for (const std::string& text : built_in_texts()) {
      if (text.find(layer == Layer::ch4 ? "composition=" : "algorithm=MPIR_") != std::string::npos)
        return valid_file(text, "the host's built-in tree",
                          "colltool does not know this MPICH well enough to write for it")
            .tree;
    }
    if (layer == Layer::ch4) return std::nullopt;  // It has another device.
    throw Error(
        "this MPICH's library does not hold its built-in tree as text, and a file without that would change "
        "the calls that were not tuned");
  }

  std::optional<mpich::Tree> existing_tree(const std::string& path, Layer layer,
                                           const mpich::Tree& built_in) const {
    const std::optional<std::string> bytes = existing_file(path);
    if (!bytes) return std::nullopt;
    mpich::File file = valid_file(*bytes, path, "tune adds only to a valid file, so mend it or name another");
    if (file.layer != layer)
      throw Error(fmt::format("{} is a file for {}; name another", printable(path), variable_of(file.layer)));
    if (bytes->find('/') != std::string::npos)
      throw Error(
          fmt::format("{} has comments, which would be lost; add to a copy without them", printable(path)));
    for (const mpich::Node& top : built_in) {
      if (std::ranges::count(file.tree, top.key, &mpich::Node::key) != 1)
        throw Error(fmt::format("{} needs one key '{}' at its top for tune to add to it; name another",
                                printable(path), top.key));
    }
    return std::move(file.tree);
  }

  rules::Target release_;
  bool is_between_releases_;  // Then only algorithms that both have are safe to name.
};

}  // namespace

std::unique_ptr<Host> make_mpich_host(int major, int minor) {
  return std::make_unique<MpichHost>(major, minor);
}

}  // namespace colltool::tune
