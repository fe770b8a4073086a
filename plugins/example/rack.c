/* A split strategy: the hint "host_prefix" groups ranks by their host's name up to its first '-', for
 * sites that name nodes such as r12-n03. */
#include <colltool/plugin.h>
#include <stdio.h>
#include <string.h>

static uint32_t accepts(const char* hint) {
  return strcmp(hint, "host_prefix") == 0 ? COLLTOOL_SPLIT_USES_NETWORK : 0;
}

static void place(const colltool_split_query* query, colltool_split_reply* reply) {
  const char* dash = strchr(query->host, '-');
  if (dash == NULL) {
    reply->none(reply, "its host's name has no '-'", NULL);
    return;
  }
  char rack[256];
  snprintf(rack, sizeof rack, "%.*s", (int)(dash - query->host), query->host);
  uint64_t key = 0; /* Equal keys make a group, so hash the name. */
  for (const char* letter = rack; *letter != '\0'; ++letter)
    key = key * 1099511628211U + (unsigned char)*letter;
  reply->group(reply, key, rack);
}

static const colltool_split_strategy by_rack = {.size = sizeof by_rack,
                                                .name = "rack",
                                                .summary = "Groups by the start of the host's name",
                                                .accepts = accepts,
                                                .place = place};
static const colltool_split_strategy* const strategies[] = {&by_rack, NULL};

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_plugin plugin = {.size = sizeof plugin,
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "rack",
                                         .version = "1",
                                         .split_strategies = strategies};
  return &plugin;
}
