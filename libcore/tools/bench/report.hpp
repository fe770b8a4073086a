// Results for people and for programs.
#pragma once

#include "bench/results.hpp"

namespace colltool::bench {

std::string as_text(const Results& results);
std::string as_csv(const Results& results);
std::string as_json(const Results& results);
// One page that needs no other file.
std::string as_html(const Results& results);

// Seconds as microseconds, to at least three digits.
std::string format_microseconds(double seconds);

// The parts that text and HTML share. The first row is the header.
struct Sheet {
  std::string alignment;  // as for Table
  std::vector<std::vector<std::string>> rows;
};
Sheet machine_sheet(const Results& results);  // it has no header
Sheet latency_sheet(const Results& results);
Sheet overlap_sheet(const Results& results);
std::vector<std::string> speedup_sentences(const Results& results);

}  // namespace colltool::bench
