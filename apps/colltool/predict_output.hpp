// What `predict` prints.
#pragma once

#include "predict/sweep.hpp"

namespace colltool::cli {

void print_predictions(const std::string& title, const selection::Candidate& usual,
                       const std::vector<predict::Prediction>& predictions, bool as_json);
void print_sweep(const std::string& title, const std::string& path,
                 const std::vector<predict::SweptCell>& cells, bool as_json);

}  // namespace colltool::cli
