// What `colltool topo-split` shows, whether previewed or really split.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "preview/job.hpp"
#include "preview/proposal.hpp"

namespace colltool::cli {

struct SplitReport {
  std::string hint;
  std::string source;  // of a preview's machine; "" for a real split
  bool spans_nodes = false;
  preview::Job job;
  topology::Split split;  // each group's ranks are in their new order

  // "numa: 6 ranks on 1 node make 2 groups; 2 get none"
  std::string headline() const;
};

// "CPU 3", "CPUs 4-7"
std::string cpus_label(const topology::Cpus& cpus);

// Splits MPI_COMM_WORLD, from MPI_Init to MPI_Finalize. Only rank 0 gets the report, or throws Error.
std::optional<SplitReport> split_for_real(const std::string& hint);

std::string split_as_tree(const SplitReport& report);
std::string split_as_json(const SplitReport& report);
std::string split_as_svg(const SplitReport& report, const topology::Machine& machine,
                         const std::vector<topology::Offer>& offers);

std::string proposal_as_text(const preview::Proposal& proposal, const topology::Machine& machine);
std::string proposal_as_json(const preview::Proposal& proposal, const topology::Machine& machine);

std::string hints_as_table(const std::vector<topology::Offer>& offers);
std::string hints_as_json(const std::vector<topology::Offer>& offers);

}  // namespace colltool::cli
