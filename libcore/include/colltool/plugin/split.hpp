// Split strategies in C++. See colltool-split(7).
#ifndef COLLTOOL_PLUGIN_SPLIT_HPP
#define COLLTOOL_PLUGIN_SPLIT_HPP

#include <colltool/plugin/split.h>

#include <exception>
#include <string>

namespace colltool::plugin {

using SplitQuery = colltool_split_query;

class SplitReply {
 public:
  explicit SplitReply(colltool_split_reply* reply) : reply_(reply) {}

  void group(uint64_t key, const std::string& name) const { reply_->group(reply_, key, name.c_str()); }
  void at_least(uint64_t ranks) const { reply_->at_least(reply_, ranks); }
  void none(const std::string& reason, const std::string& remedy = "") const {
    reply_->none(reply_, reason.c_str(), remedy.c_str());
  }
  void offer(const std::string& hint, const std::string& meaning,
             const hwloc_bitmap_s* cpus = nullptr) const {
    reply_->offer(reply_, hint.c_str(), meaning.c_str(), cpus);
  }

 private:
  colltool_split_reply* reply_;
};

// Turns a C++ function into a strategy's `place` or `list`. An exception becomes the reason for no group.
template <void (*function)(const SplitQuery&, SplitReply)>
void split_callback(const colltool_split_query* query, colltool_split_reply* reply) noexcept {
  try {
    function(*query, SplitReply(reply));
  } catch (const std::exception& error) {
    reply->none(reply, error.what(), nullptr);
  } catch (...) {
    reply->none(reply, "the split strategy threw an exception", nullptr);
  }
}

}  // namespace colltool::plugin

#endif
