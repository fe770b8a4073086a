#include "selection/policy.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/error.hpp"
#include "rules/open_mpi.hpp"

namespace colltool::selection {
namespace {

// Both ends run the same build, so plain values travel as their bytes.
class PolicyWriter {
 public:
  template <typename Plain>
  void operator()(const Plain& value) {
    static_assert(std::has_unique_object_representations_v<Plain>, "padding would make digests differ");
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void operator()(const std::optional<bool>& flag) { (*this)(static_cast<uint8_t>(flag ? 1 + *flag : 0)); }
  void operator()(const std::string& text) {
    length(text);
    bytes += text;
  }
  template <typename List>
  void length(const List& list) {
    (*this)(static_cast<uint32_t>(list.size()));
  }

  std::string bytes;
};

class PolicyReader {
 public:
  explicit PolicyReader(std::string_view bytes) : rest_(bytes) {}

  template <typename Plain>
  void operator()(Plain& value) {
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
  }
  void operator()(std::optional<bool>& flag) {
    if (const char stored = take(1)[0]; stored != 0) flag = stored == 2;
  }
  void operator()(std::string& text) { text = take(next_length()); }
  template <typename List>
  void length(List& list) {
    list.resize(next_length());
  }

 private:
  void require(size_t bytes) const {
    if (bytes > rest_.size())
      throw Error("the shared rules are damaged; do all ranks run the same colltool?");
  }
  std::string_view take(size_t bytes) {
    require(bytes);
    return std::exchange(rest_, rest_.substr(bytes)).substr(0, bytes);
  }
  uint32_t next_length() {
    uint32_t length = 0;
    (*this)(length);
    require(length);
    return length;
  }

  std::string_view rest_;
};

template <typename Archive, typename Layers>
void transfer_layers(Archive& archive, Layers& layers) {
  const auto fields = [&](auto&... field) { (archive(field), ...); };
  archive.length(layers);
  for (auto& [source, file] : layers) {
    fields(source, file.path, file.format);
    archive.length(file.rules);
    for (auto& rule : file.rules) {
      auto& when = rule.when;
      fields(when.collective, when.level, when.ranks, when.nodes, when.ranks_per_node, when.oversubscribed,
             when.equal_nodes);
      fields(rule.bytes, rule.total_bytes, rule.place, rule.dead, rule.for_all);
      fields(rule.choice.component, rule.choice.algorithm);
      archive.length(rule.choice.parameters);
      for (auto& [name, value] : rule.choice.parameters) fields(name, value);
    }
  }
}

}  // namespace

Policy::Policy(std::vector<Layer> layers) : layers_(std::move(layers)) {
  for (const Layer& layer : layers_) {
    for (const rules::Rule& written : layer.file.rules) {
      const rules::Rule& rule =
          is_tuned(layer.file.format) ? restated_.emplace_back(with_own_sizes(written)) : written;
      if (rule.dead) continue;
      std::vector<Part>& parts = parts_[rule.when.collective][static_cast<size_t>(rule.when.level)];
      if (parts.empty() || parts.back().layer != &layer) parts.push_back({&layer});
      parts.back().rules.push_back(&rule);
    }
  }
}

std::string origin_of(const Policy::Layer& layer, const rules::Rule& rule) {
  if (layer.source == Policy::Source::defaults) return "the default rules";
  if (layer.source == Policy::Source::setting) return "the setting " + layer.file.path;
  return fmt::format("{}:{}", layer.file.path, rule.place.line);
}

std::string encode_policy(const std::vector<Policy::Layer>& layers) {
  PolicyWriter writer;
  transfer_layers(writer, layers);
  return std::move(writer.bytes);
}

std::shared_ptr<const Policy> decode_policy(const std::string& gathered) {
  std::vector<Policy::Layer> layers;
  PolicyReader reader(gathered);
  transfer_layers(reader, layers);
  return std::make_shared<const Policy>(std::move(layers));
}

}  // namespace colltool::selection
