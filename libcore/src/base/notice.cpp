#include "base/notice.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

namespace colltool {

void notice(std::string_view message) {
  static std::mutex mutex;
  static auto& printed = *new std::set<std::string>;  // Never freed: exit handlers may still give notice.
  const std::scoped_lock lock(mutex);
  if (!printed.emplace(message).second) return;
  std::fprintf(stderr, "colltool: %.*s\n", static_cast<int>(message.size()), message.data());
}

void notice_on_first_rank(std::string_view message) {
  const char* rank = std::getenv("PMI_RANK") != nullptr ? std::getenv("PMI_RANK") : std::getenv("PMIX_RANK");
  if (rank == nullptr || std::string_view(rank) == "0") notice(message);
}

const char* interned(std::string_view text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string, std::less<>>;
  const std::scoped_lock lock(mutex);
  const auto found = texts.find(text);
  return (found != texts.end() ? found : texts.emplace(text).first)->c_str();
}

}  // namespace colltool
