#include "bench/host_control.hpp"

#include <fmt/format.h>

#include <map>

#include "ranks/communicator.hpp"

// No job needs these, so they are not in the table of host functions.
#define COLLTOOL_TOOL_FUNCTION(name)                                                  \
  ([] {                                                                               \
    static void* const address = mpi_symbol("PMPI_T_" #name);                         \
    if (address == nullptr) throw Error("the host MPI has no function MPI_T_" #name); \
    return reinterpret_cast<decltype(&MPI_T_##name)>(address);                        \
  }())

namespace colltool::bench {
namespace {

class MpiControl final : public Control {
 public:
  MpiControl(std::string name, int index) : name_(std::move(name)), index_(index) {
    check(COLLTOOL_TOOL_FUNCTION(cvar_handle_alloc)(index, nullptr, &handle_, &count_), "open");
  }

  std::string description() const override {
    std::string text(16 << 10, '\0');
    int length = static_cast<int>(text.size()), name_length = 0, verbosity = 0, binding = 0, scope = 0;
    MPI_Datatype type{};
    MPI_T_enum names{};
    check(COLLTOOL_TOOL_FUNCTION(cvar_get_info)(index_, nullptr, &name_length, &verbosity, &type, &names,
                                                text.data(), &length, &binding, &scope),
          "describe");
    return text.substr(0, text.find('\0'));
  }

  std::string text() const override {
    std::string value(count_ + 1, '\0');
    check(COLLTOOL_TOOL_FUNCTION(cvar_read)(handle_, value.data()), "read");
    return value.substr(0, value.find('\0'));
  }

  int number() const override {
    int value = 0;
    check(COLLTOOL_TOOL_FUNCTION(cvar_read)(handle_, &value), "read");
    return value;
  }

  void set(int value) const override {
    const int code = COLLTOOL_TOOL_FUNCTION(cvar_write)(handle_, &value);
    if (mpi::built_abi != Abi::open_mpi || code != MPI_T_ERR_CVAR_SET_NEVER) return check(code, "set");
    // Open MPI declares allgatherv's algorithm constant, yet reads it for each communicator like the others.
    auto* const find_storage =
        reinterpret_cast<int (*)(int, void*, void*, void*)>(mpi_symbol("mca_base_var_get_value"));
    int* storage = nullptr;
    if (find_storage == nullptr || find_storage(index_, &storage, nullptr, nullptr) != 0)
      return check(code, "set");
    *storage = value;
  }

 private:
  void check(int code, const char* doing) const {
    if (code != MPI_SUCCESS)
      throw Error(
          fmt::format("cannot {} the host MPI's variable {}: MPI_T gives the code {}", doing, name_, code));
  }

  std::string name_;
  int index_;
  MPI_T_cvar_handle handle_{};
  int count_ = 0;
};

}  // namespace

const Control* find_control(const std::string& name) {
  static std::map<std::string, MpiControl> controls = [] {
    int provided = 0;
    if (COLLTOOL_TOOL_FUNCTION(init_thread)(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS)
      throw Error("the host MPI's tool interface, MPI_T, does not start");
    return std::map<std::string, MpiControl>();
  }();
  int index = 0;
  if (COLLTOOL_TOOL_FUNCTION(cvar_get_index)(name.c_str(), &index) != MPI_SUCCESS) return nullptr;
  return &controls.try_emplace(name, name, index).first->second;
}

ForcedAlgorithm::ForcedAlgorithm(const Stage& stage, std::string name, Forcing forcing)
    : stage_(stage), name_(std::move(name)), forced_(std::move(forcing.values)) {
  for (const auto& [control, value] : forced_) usual_.emplace_back(control, control->number());
  if (!forcing.binds_communicator) return;
  MPI_Comm copy = MPI_COMM_NULL;
  apply();
  mpi::check(mpi::host.Comm_dup(stage.communicator().handle, &copy), "MPI_Comm_dup");
  lift();
  own_ = std::make_unique<Stage::Communicator>(Stage::Communicator{copy});
}

ForcedAlgorithm::~ForcedAlgorithm() {
  if (own_ && std::uncaught_exceptions() == 0) mpi::host.Comm_free(&own_->handle);
}

const Stage::Communicator& ForcedAlgorithm::communicator() const {
  return own_ ? *own_ : stage_.communicator();
}

void ForcedAlgorithm::apply() const {
  if (own_) return;
  for (const auto& [control, value] : forced_) control->set(value);
}

void ForcedAlgorithm::lift() const {
  if (own_) return;
  for (const auto& [control, value] : usual_) control->set(value);
}

}  // namespace colltool::bench

#undef COLLTOOL_TOOL_FUNCTION
