#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <sstream>

#include "base/text.hpp"
#include "rules/tree.hpp"

namespace colltool::rules {
namespace {

Place place_of(const YAML::Mark& mark) {
  return {static_cast<uint32_t>(mark.line + 1), static_cast<uint32_t>(mark.column + 1)};
}

class YamlEvents : public YAML::EventHandler {
 public:
  TreeNode take() { return tree_.take(); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ == 1) return;
    give_up(place_of(mark), "syntax", "a second YAML document starts here",
            "check the indentation, and put all rules in one list");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t) override {
    tree_.scalar(TreeNode::Kind::null, place_of(mark), "");
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t) override {
    give_up(place_of(mark), "limit", "YAML aliases are not allowed in rules",
            "write the value out; one rule can serve a list of collectives and levels");
  }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                const std::string& text) override {
    tree_.scalar(TreeNode::Kind::text, place_of(mark), text);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {
    tree_.open(TreeNode::Kind::list, place_of(mark));
  }
  void OnSequenceEnd() override { tree_.close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {
    tree_.open(TreeNode::Kind::map, place_of(mark));
  }
  void OnMapEnd() override { tree_.close(); }

 private:
  TreeBuilder tree_;
  int documents_ = 0;
};

// yaml-cpp scans all open brackets before its first event, and misreads some lines that tabs indent.
void refuse_before_parsing(std::string_view text) {
  constexpr size_t open_bracket_limit = 1000;  // Generous, since brackets in strings count too.
  size_t depth = 0;
  bool in_indent = true;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#' && (in_indent || text[i - 1] == ' ')) {
      i = std::min(text.find('\n', i), text.size()) - 1;
      continue;
    }
    if (c == '\t' && in_indent && depth == 0) {
      const size_t next = std::min(text.find_first_not_of(" \t", i), text.size());
      if (next < text.size() && text[next] != '\n' && text[next] != '#') {
        give_up(PlaceFinder(text).at(i), "syntax", "YAML does not allow a tab as indentation",
                "indent with spaces");
      }
      i = next - 1;
    }
    in_indent = c == '\n' || (in_indent && (c == ' ' || c == '\t'));
    if ((c == '[' || c == '{') && ++depth > open_bracket_limit) refuse_nesting(PlaceFinder(text).at(i));
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
}

}  // namespace

TreeNode parse_yaml(const std::string& text) {
  refuse_before_parsing(text);
  std::string spaced = text;
  std::replace(spaced.begin(), spaced.end(), '\t', ' ');
  std::istringstream stream(spaced);
  YamlEvents events;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
    }
  } catch (const YAML::Exception& failure) {
    const bool may_be_range =
        failure.msg == YAML::ErrorMsg::CHAR_IN_BLOCK || failure.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND;
    give_up(place_of(failure.mark), "syntax", "this is not valid YAML: " + printable(failure.msg),
            may_be_range
                ? "'>' and '*' are YAML's own signs; write a range as in 8K.. or any, and all for all names"
                : "check the indentation, quotes and brackets here and on the line above");
  }
  return events.take();
}

}  // namespace colltool::rules
