#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "rules/scanner.hpp"
#include "rules/tree.hpp"

namespace colltool::rules {
namespace {

// The parsers of Open MPI and MPICH allow a comma before a closing bracket.
void blank_trailing_commas(std::string& text) {
  size_t comma = std::string::npos;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_space(c)) continue;
    if ((c == '}' || c == ']') && comma != std::string::npos) text[comma] = ' ';
    comma = c == ',' ? i : std::string::npos;
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
  }
}

// The parser's events carry no positions, so this steps over one token of the text with each.
class JsonEvents : public nlohmann::json::json_sax_t {
 public:
  JsonEvents(std::string_view text, size_t deepest) : text_(text), places_(text), tree_(deepest) {}
  TreeNode take() { return tree_.take(); }

  bool null() override { return scalar(TreeNode::Kind::other_scalar, "null"); }
  bool boolean(bool value) override { return scalar(TreeNode::Kind::other_scalar, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return scalar(TreeNode::Kind::integer, std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return scalar(TreeNode::Kind::integer, std::to_string(value));
  }
  bool number_float(number_float_t, const string_t& text) override {
    return scalar(TreeNode::Kind::other_scalar, text);
  }
  bool string(string_t& text) override { return scalar(TreeNode::Kind::text, text); }
  bool key(string_t& text) override { return scalar(TreeNode::Kind::text, text); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return open(TreeNode::Kind::map); }
  bool start_array(size_t) override { return open(TreeNode::Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(size_t position, const std::string&, const nlohmann::json::exception& failure) override {
    const size_t offset = std::min(position == 0 ? 0 : position - 1, text_.size());
    if (offset < text_.size() && (text_[offset] == '#' || text_[offset] == '/')) {
      give_up(places_.at(offset), "syntax", "JSON has no comments", "remove this one");
    }
    std::string_view reason = failure.what();
    if (const size_t dash = reason.find(" - "); dash != std::string_view::npos)
      reason.remove_prefix(dash + 3);
    give_up(places_.at(offset), "syntax", "this is not valid JSON: " + printable(reason.substr(0, 120)),
            "check the commas, quotes and brackets up to here");
  }

 private:
  Place next_token() {
    const size_t start = std::min(text_.find_first_not_of(" \t\r\n,:\xef\xbb\xbf", next_), text_.size() - 1);
    next_ = start + 1;
    if (text_[start] == '"') {
      for (; next_ < text_.size() && text_[next_] != '"'; ++next_) next_ += text_[next_] == '\\' ? 1 : 0;
      ++next_;
    } else if (std::string_view("{}[]").find(text_[start]) == std::string_view::npos) {
      next_ = text_.find_first_of(" \t\r\n,]}", start);
    }
    return places_.at(start);
  }

  bool scalar(TreeNode::Kind kind, std::string text) {
    tree_.scalar(kind, next_token(), std::move(text));
    return true;
  }
  bool open(TreeNode::Kind kind) {
    tree_.open(kind, next_token());
    return true;
  }
  bool close() {
    next_token();
    tree_.close();
    return true;
  }

  std::string_view text_;
  PlaceFinder places_;
  TreeBuilder tree_;
  size_t next_ = 0;
};

}  // namespace

TreeNode parse_json(std::string text, size_t deepest) {
  blank_trailing_commas(text);
  JsonEvents events(text, deepest);
  nlohmann::json::sax_parse(text, &events);
  return events.take();
}

}  // namespace colltool::rules
