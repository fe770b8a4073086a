#pragma once

#include "mpi/neighborhood.hpp"
#include "mpi/operations.hpp"
#include "mpi/packer.hpp"
#include "reduce/deferred.hpp"
#include "team/call.hpp"

namespace colltool::mpi {

// A collective call with what its translation from MPI's handles needs. It can be reused, and keeps its
// memory.
class Call final : public team::Call, private team::Packing {
 public:
  // Describes the call in packed bytes, and touches no data. Needs `rank` and `ranks`. If the host MPI must
  // get the call, this sets `host_reason`.
  // `restate` gives the arguments again for a rare case, since a copy would keep them out of registers.
  template <Collective C, typename Restate>
  void translate(const Arguments& arguments, Restate restate);
  // The same for a collective that is known only when the program runs.
  void translate_any(const Arguments& arguments);
  // Where colltool does not serve the communicator, and only observers need a description.
  void translate_unserved(const Arguments& arguments, const char* refusal);
  // For a call that comes in packed bytes.
  void describe(const colltool_operands& described);
  void leave_to_host(const char* reason);
  // The same for all calls on `comm`. Tells whether a translation is possible, and could be of use.
  bool leave_unserved(MPI_Comm comm, const char* refusal);

  bool has_user_operation() const { return has_user_operation_; }
  bool can_outlive_operation() const { return !has_user_operation_ || rare_->reducer.outlives_operation(); }
  // Leaves a user's operation to the thread that completes the call, if that costs little.
  void try_to_defer_reduction();
  // For a call that goes on after its caller has returned, and may have freed the datatypes and the
  // operation.
  void hold_handles();
  // Lets go of datatypes and large copies.
  [[gnu::always_inline]] void clear() {
    if (has_extras_) [[unlikely]]
      clear_extras();
  }

 private:
  // Made when first needed, since a communicator that is used once should cost little.
  struct RareParts {
    EdgeBlocks edge_blocks;
    UserReducer reducer;
    reduce::DeferredReducer deferred;
  };

  RareParts& rare() { return *(rare_ ? rare_ : rare_ = std::make_unique<RareParts>()); }
  template <Division D>
  SideView view_of(PackedSide& packed, const Side& side, const TypeInfo* predefined_type, Hazard hazard);
  SideView view_with_care(PackedSide& packed, const Side& side, Division division, Hazard hazard);
  void note_pieces(const PackedSide& packed);
  void translate_among_neighbors(const Arguments& arguments);
  void refuse(Collective collective, int root);
  void note_own_sizes_differ(uint64_t sent, uint64_t received);
  bool own_blocks_coincide(Collective collective) const;
  void note_shared_address(const Arguments& arguments);
  void translate_operation(MPI_Op op, const TypeInfo& type);
  void clear_extras();

  void pack(bool takes_packer) override;
  void unpack() override;
  bool is_in_pieces(bool is_send) const override { return (is_send ? send_ : recv_).is_in_pieces(); }

  bool has_extras_ = false;  // anything beyond `operands` is not as in a new call
  bool has_user_operation_ = false;
  PackedSide send_, recv_;
  Packer packer_{operands, send_, recv_};
  std::unique_ptr<RareParts> rare_;
};

}  // namespace colltool::mpi
