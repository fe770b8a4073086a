#include "reports/reader.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace colltool::reports {
namespace {

using Json = nlohmann::json;

// One of the file's objects. Its fields keep their values where it has no such key, or null.
class Fields {
 public:
  // `place` is as in 'entry 2 of "calls"'.
  Fields(const Json& object, std::string place, const std::string& path)
      : object_(object), place_(std::move(place)), path_(path) {
    if (!object.is_object()) refuse("is no object");
  }

  [[noreturn]] void refuse(const std::string& problem) const { refuse_report(path_, place_ + " " + problem); }

  template <typename Value>
  void read(const char* key, Value& value) const {
    if (has(key)) convert(object_[key], value, key);
  }
  template <typename Value>
  void require(const char* key, Value& value) const {
    if (!has(key)) refuse(fmt::format("has no \"{}\"", key));
    read(key, value);
  }
  bool has(const char* key) const { return object_.contains(key) && !object_[key].is_null(); }
  Fields within(const char* key) const { return {object_[key], fmt::format("\"{}\"", key), path_}; }

 private:
  void expect(bool holds, const char* key, const char* what) const {
    if (!holds) refuse(fmt::format("has a \"{}\" that is not {}", key, what));
  }

  void convert(const Json& json, std::string& value, const char* key) const {
    expect(json.is_string(), key, "a text");
    value = json;
  }
  void convert(const Json& json, bool& value, const char* key) const {
    expect(json.is_boolean(), key, "true or false");
    value = json;
  }
  void convert(const Json& json, double& value, const char* key) const {
    expect(json.is_number() && json.get<double>() >= 0 && json.get<double>() < 1e15, key,
           "a number from 0 to 1e15");
    value = json;
  }
  template <std::integral Whole>
  void convert(const Json& json, Whole& value, const char* key) const {
    expect(json.is_number_unsigned() && std::in_range<Whole>(json.get<uint64_t>()), key,
           "a whole number from 0 up, or is too large");
    value = json;
  }
  template <typename Value>
  void convert(const Json& json, std::optional<Value>& value, const char* key) const {
    convert(json, value.emplace(), key);
  }
  template <typename Value>
  void convert(const Json& json, std::vector<Value>& values, const char* key) const {
    expect(json.is_array(), key, "a list");
    for (const Json& entry : json) {
      Value& value = values.emplace_back();
      if constexpr (requires { convert(entry, value, key); }) {
        convert(entry, value, key);
      } else {
        Fields(entry,
               fmt::format("entry {} of \"{}\"{}", values.size(), key, place_ == "it" ? "" : " in " + place_),
               path_)
            .fill(value);
      }
    }
  }

  void fill(observe::ReportSite& site) const {
    read("function", site.place.function);
    read("file", site.place.file);
    read("line", site.place.line);
    read("object", site.object);
    read("offset", site.offset);
    read("count", site.count);
    read("seconds", site.seconds);
    read("wait_seconds", site.wait_seconds);
  }

  void fill(observe::ReportRow& row) const {
    require("collective", row.collective);
    require("ranks", row.ranks);
    require("min_bytes", row.min_bytes);
    require("max_bytes", row.max_bytes);
    require("count", row.count);
    if (row.min_bytes > row.max_bytes) refuse("has min_bytes above max_bytes");
    read("component", row.component);
    read("algorithm", row.algorithm);
    read("reason", row.reason);
    read("bytes", row.bytes);
    read("min_seconds", row.min_seconds);
    read("mean_seconds", row.mean_seconds);
    read("max_seconds", row.max_seconds);
    read("share", row.share);
    read("wait_seconds", row.wait_seconds);
    read("unsplit_seconds", row.unsplit_seconds);
    read("late_ranks", row.late_ranks);
    read("late_counts", row.late_counts);
    read("sites", row.sites);
    read("gain", row.gain);
    read("usual_seconds", row.usual_seconds);
  }

  const Json& object_;
  std::string place_;
  const std::string& path_;
};

Json parse_document(std::string_view bytes, const std::string& path) try {
  constexpr int deepest = 16;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest) refuse_report(path, fmt::format("it is nested more than {} deep", deepest));
    return true;
  };
  return Json::parse(normalize_text(bytes, path), limit_depth, true, true);
} catch (const Json::exception& error) {
  const std::string_view text = error.what();
  refuse_report(path, "not JSON:" + printable(text.substr(text.find(']') + 1, 160)));
}

void read_ranks(const Fields& fields, observe::ByRank& ranks) {
  fields.read("seconds", ranks.seconds);
  fields.read("wait_seconds", ranks.wait_seconds);
  fields.read("late_seconds", ranks.late_seconds);
  fields.read("times_last", ranks.times_last);
  const size_t count = ranks.seconds.size();
  if (ranks.wait_seconds.size() != count || ranks.late_seconds.size() != count ||
      ranks.times_last.size() != count)
    fields.refuse("has lists of different lengths");
}

}  // namespace

void refuse_report(const std::string& path, const std::string& problem) {
  throw Error(fmt::format("{}: {}; give the file that `colltool run --report=FILE` writes", printable(path),
                          problem));
}

observe::Report parse_report(std::string_view bytes, const std::string& path) {
  const Json document = parse_document(bytes, path);
  const Fields fields(document, "it", path);
  int version = 0;
  fields.require("version", version);
  if (version != 1)
    throw Error(fmt::format(
        "{}: the report has version {}, and this colltool reads only version 1; use a later release",
        printable(path), version));
  observe::Report report;
  fields.require("calls", report.calls);
  fields.read("file_calls", report.file_calls);
  fields.read("program", report.program);
  fields.read("mpi", report.mpi);
  fields.read("date", report.date);
  fields.read("job_id", report.job_id);
  fields.read("hosts", report.hosts);
  fields.read("ranks", report.ranks);
  fields.read("seconds", report.seconds);
  fields.read("aborted_by", report.aborted_by);
  fields.read("learn", report.has_learned);
  if (fields.has("by_rank")) read_ranks(fields.within("by_rank"), report.by_rank);
  return report;
}

}  // namespace colltool::reports
