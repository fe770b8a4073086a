// Reads what record.py stored: one collective call of an SMPI selector, on all ranks.
#pragma once

#include <cstdint>
#include <string>

#include "plan/check/program.hpp"

namespace colltool::baseline {

// A step waits for its rank's last reduce or copy and for the messages that the rank had waited for; a fence
// stands for three or more of those. A recv has the bytes of its send, and a rank may send to itself.
// Throws Error if the file is damaged, or if sends and receives do not pair up.
plan::Programs read_recording(const std::string& path);

// Reads only the header.
uint64_t count_recorded_messages(const std::string& path);

}  // namespace colltool::baseline
