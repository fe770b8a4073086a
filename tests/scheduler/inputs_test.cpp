#include <sys/socket.h>

#include "base/control/channel.hpp"
#include "base/host_name.hpp"
#include "failure.hpp"
#include "scheduler/job_file.hpp"
#include "scheduler/nodes.hpp"

namespace colltool::scheduler {
namespace {

JobFile jobs_in(const std::string& text) {
  return parse_job_file(text, "f", registry::process_registry(), 0);
}

TEST_CASE("a job file is read as Windows saves it") {
  const JobFile file = jobs_in(
      "\xef\xbb\xbf---\r\nslots: 8\r\njobs:\r\n- command: a\r\n- {name: b, command: [b, 1.50, ''], ranks: 2, "
      "max: 99, arrival: 1.5}\r\n");
  REQUIRE(file.jobs.size() == 2);
  CHECK(file.jobs[0].name == "job1");
  CHECK(file.jobs[0].max_ranks == 1);
  CHECK(file.jobs[1].command == std::vector<std::string>{"b", "1.50", ""});
  CHECK(file.jobs[1].spares == 6);
  CHECK(file.jobs[1].arrival_seconds == 1.5);
}

TEST_CASE("a bad job file names the line") {
  const std::string head = "slots: 4\njobs:\n- command: a\n";
  const std::string cases[][2] = {
      {"", "f:1:1: the file is empty"},
      {"version: 2\nqueues: 3\n" + head, "f:1:10: this colltool reads only version 1"},
      {"jobs: []", "'slots' is missing"},
      {head + "  rank: 2", "f:4:3: a job has no key 'rank'; did you mean 'ranks'?"},
      {head + "  ranks: 5", "f:4:10: 'ranks' is more than the 4 slots"},
      {head + "  ranks: 1.5", "f:4:10: 'ranks' must be a whole number"},
      {head + "  estimate: 10:00", "f:4:13: 'estimate' must be a number of seconds from 0.001"},
      {"policy: easy\n" + head, "f:1:9: 'policy': no plugin offers a policy named 'easy'; there are gain"},
      {head + "  ranks:", "f:4:3: 'ranks' has no value"},
      {head + "  command: b", "f:4:3: 'command' is given twice"},
      {head + "  model: Amdahl(", "f:4:10: 'model': expected"},
      {head + "  attributes: {g: none}", "f:4:19: 'g': no plugin offers a generator named 'none'"},
      {head + "- command: a b", "f:4:12: 'command' must be a list"},
      {head + "- {command: a, name: job1}", "f:4:3: another job is already named"},
      {head + "---\nslots: 1", "f:5:1: a second document"},
      {head + "\tranks: 1", "f:4:1: indent with spaces"},
      {head + "  ranks:\u00a01", "f:4:9: this is a no-break space"},
      {"```yaml\n" + head, "f:1:1: this line is Markdown's"},
      {std::string(5000, '['), "too deep"}};
  for (const auto& each : cases) check_fails(each[1], [&] { jobs_in(each[0]); });
}

TEST_CASE("a job spans hosts only if another is named") {
  CHECK(spans_nodes({"mpiexec", "-hosts", "localhost:2,node7.invalid:2"}, {}));
  CHECK(spans_nodes({"srun", "--nodelist=node7.invalid"}, {}));
  CHECK_FALSE(spans_nodes({"mpiexec", "-n", "2", "-hosts", "localhost,127.0.0.1:4," + own_host_name()},
                          {{"node7.invalid", 1}}));
  CHECK(spans_nodes({"mpiexec"}, {{own_host_name(), 1}, {"node7.invalid", 1}}));
  CHECK_FALSE(spans_nodes({"mpiexec"}, {{own_host_name(), 4}}));
}

TEST_CASE("a job starts in the slots that others leave free") {
  const Hosts all = {{"a", 4}, {"b", 4}, {"c", 4}}, of_one = {{"a", 4}, {"b", 4}}, of_another = {{"c", 4}};
  CHECK(place_job(all, {}, 2) == all);
  CHECK(place_job(all, {{&of_one, 5}}, 2) == Hosts{{"c", 4}, {"b", 4}, {"a", 4}});
  CHECK(place_job(all, {{&of_one, 5}, {&of_another, 2}}, 5) == Hosts{{"b", 3}, {"c", 4}, {"a", 4}});
}

TEST_CASE("any words cross a channel") {
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  Channel near{Descriptor(ends[0])}, far{Descriptor(ends[1])};
  const Message words = {"a b", "", "line\nbreak\\n", std::string("\0\xff", 2), ""};
  CHECK_FALSE(far.receive(0));
  near.send(words);
  CHECK(far.receive(0) == words);
  far.limit_messages_to(4);
  near.send({"longer"});
  check_fails("longer than 4", [&] { far.receive(0); });
}

}  // namespace
}  // namespace colltool::scheduler
