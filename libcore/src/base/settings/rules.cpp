#include "base/collective.hpp"
#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> rules_settings() {
  using enum Setting::Kind;
  std::vector<Setting> settings = {
      {"use_dynamic_file_rules", flag, "0", "Obey the file that dynamic_rules_filename names."},
      {"dynamic_rules_filename", text, "", "A rules file: HAN, tuned, tuned JSON or YAML."},
      {"dump_dynamic_rules", flag, "0", "Print the rules in effect at start-up."},
  };
  for (const std::string& collective : collective_names()) {
    for (const char* level : {"intra_node", "inter_node", "global_communicator"}) {
      settings.push_back({collective + "_dynamic_" + level + "_module", text, "",
                          "The component for this collective and level, by name or HAN's number."});
    }
  }
  for (Setting& setting : settings) setting.aliases = {"coll_han_" + setting.name};
  settings.push_back(
      {"site_rules", text, "",
       "The site's rules file, or none; by default PREFIX/etc/colltool/rules.yaml if it exists."});
  return settings;
}

}  // namespace colltool
