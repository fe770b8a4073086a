// Records in a YAML rules file where its rules were measured.
#pragma once

#include "rules/tree.hpp"

namespace colltool::edit {

// The node of this key in any letter case, or null. The node after it is its value.
const rules::TreeNode* key_in(const rules::TreeNode& map, std::string_view key);

// `text` with the tool, date, processor and MPI of `fresh`, as keys and in a comment. All else stays as it
// is. Takes the normalised text of a valid file, whose origin is `former`.
std::string with_origin(std::string text, const rules::Origin& former, const rules::Origin& fresh);

}  // namespace colltool::edit
