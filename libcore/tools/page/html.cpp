#include "page/html.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "page/plot.hpp"

namespace colltool::page {
namespace {

constexpr const char* style_sheet = R"(
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1180px; margin: 2em auto; padding: 0 1em; }
.lead { font-size: 1.15em; font-weight: 600; margin: .4em 0; }
.cards { display: flex; flex-wrap: wrap; gap: 12px; margin: 1em 0; }
figure { margin: 0; padding: 10px; border: 1px solid #8884; border-radius: 6px; width: 544px; max-width: 90vw; }
figcaption { font-weight: 600; overflow-wrap: anywhere; }
.key { font-size: 13px; margin-right: 1.2em; display: inline-block; }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; }
svg { max-width: 100%; font-size: 11px; }
svg text { fill: currentColor; }
svg .title { font-size: 12px; }
svg polyline { fill: none; stroke-width: 2; }
svg .grid { stroke: #8884; }
svg .mark { stroke: currentColor; stroke-width: 1.5; }
figure.wide { width: 100%; max-width: none; box-sizing: border-box; }
.scroll { overflow-x: auto; }
.heat td { padding: 2px 8px; text-align: right; border: 1px solid #8882; }
.heat th { padding: 2px 8px; white-space: nowrap; font-weight: 400; }
.best { font-weight: 700; outline: 1.5px solid currentColor; outline-offset: -2px; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 14px 2px 0; text-align: left; vertical-align: top; }
.r { text-align: right; }
)";

}  // namespace

std::string whole_page(const std::string& title, const std::string& html) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/><meta name='viewport' "
      "content='width=device-width'/>\n"
      "<title>{0}</title>\n<style>{1}</style></head><body>\n<h1>{0}</h1>\n{2}</body></html>\n",
      escape_xml(title), style_sheet, html);
}

std::string element(const char* tag, const std::string& text, const char* css_class) {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, css_class[0] != 0 ? fmt::format(" class='{}'", css_class) : "",
                     escape_xml(text));
}

std::string table(const Cells& cells, const std::string& alignment, bool has_header_row) {
  std::string html = "<div class='scroll'><table>";
  for (size_t row = 0; row < cells.size(); ++row) {
    html += "<tr>";
    for (size_t column = 0; column < cells[row].size(); ++column)
      html += element((has_header_row ? row : column) == 0 ? "th" : "td", cells[row][column],
                      alignment[column] == 'r' ? "r" : "");
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string key(size_t color, const std::string& name) {
  return fmt::format("<span class='key'><i style='background:{}'></i>{}</span>", series_color(color),
                     escape_xml(name));
}

std::string card(const std::string& caption, const std::string& html, bool is_wide) {
  return fmt::format("<figure{}>{}{}</figure>\n", is_wide ? " class='wide'" : "",
                     element("figcaption", caption), html);
}

}  // namespace colltool::page
