// The collective calls of MPI-IO. The host MPI runs them all, and the observers see them.
#include <fmt/format.h>

#include "api/preload/entries.hpp"
#include "base/file_functions.h"
#include "base/text.hpp"
#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/host_call.hpp"
#include "team/start.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

#define COLLTOOL_ENUMERATE(name, SHAPE) file_##name,
enum FileFunction { COLLTOOL_FILE_FUNCTIONS(COLLTOOL_ENUMERATE) };
#undef COLLTOOL_ENUMERATE

// As in the preload, each travels in one word. An int fills only half.
struct FileArguments {
  uintptr_t comm, path, mode, info, file, offset, unit, view, send, send_count, send_type, status;
};

template <typename Handle>
Handle handle_in(uintptr_t word) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<Handle>(word);
  } else {
    return static_cast<Handle>(word);
  }
}

// Its calls come in an order of their own, so it has a team of its own where its communicator has one.
struct OpenFile {
  std::string name;
  Call call;
  std::shared_ptr<Communicator> communicator;
  std::unique_ptr<team::Team> team;
};

class OpenFiles {
 public:
  void add(uintptr_t handle, std::shared_ptr<OpenFile> file) {
    const std::scoped_lock lock(mutex_);
    by_handle_[handle].swap(file);
  }
  std::shared_ptr<OpenFile> find(uintptr_t handle, bool removes) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_handle_.find(handle);
    if (found == by_handle_.end()) return nullptr;
    return removes ? std::move(by_handle_.extract(found).mapped()) : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<uintptr_t, std::shared_ptr<OpenFile>> by_handle_;
} open_files;

int observe_file_call(OpenFile& file, FileFunction function, uint64_t bytes, HostCall hand_to_host) {
  Call& call = file.call;
  call.describe({.call = {sizeof(colltool_call), COLLTOOL_BARRIER, 0, 0, 1, 1, bytes}});
  call.leave_to_host("");
  call.file_function = function;
  return team::start(call, COLLTOOL_BARRIER, Form::blocking, runtime.observer, hand_to_host);
}

int open_file(const FileArguments& a, HostCall hand_to_host) {
  const auto comm = handle_in<MPI_Comm>(a.comm);
  const auto file = std::make_shared<OpenFile>();
  if (a.path == 0 || a.file == 0 || !file->call.leave_unserved(comm, "")) return hand_to_host();
  if (Communicator* communicator = Communicator::admit(comm, /*may_wait=*/true).communicator) {
    file->name = fmt::format("the file '{}'", printable(reinterpret_cast<const char*>(a.path)));
    file->communicator = communicator->shared_from_this();
    file->team = communicator->make_independent_team();
    file->team->name = file->name.c_str();
    file->call.team = file->team.get();
  }
  const int code = observe_file_call(*file, file_open, 0, hand_to_host);
  if (code == MPI_SUCCESS) open_files.add(*reinterpret_cast<const uintptr_t*>(a.file), file);
  return code;
}

// In every ABI a file's handle is a pointer.
int run_file_call(FileFunction function, const FileArguments& a, int64_t count, HostCall hand_to_host) {
  if (runtime.observer == nullptr) return hand_to_host();
  return code_or_exception([&] {
    if (function == file_open) return open_file(a, hand_to_host);
    const bool closes = function == file_close && a.file != 0;
    const std::shared_ptr<OpenFile> file =
        open_files.find(closes ? *reinterpret_cast<const uintptr_t*>(a.file) : a.file, closes);
    if (!file) return hand_to_host();
    const TypeInfo* type = count > 0 ? inspect_type(handle_in<MPI_Datatype>(a.send_type)) : nullptr;
    return observe_file_call(*file, function, type != nullptr ? count * type->size : 0, hand_to_host);
  });
}

template <FileFunction Function, typename Count, uintptr_t FileArguments::*... Members>
struct FileWrapper {
  template <uintptr_t FileArguments::*>
  using Word = uintptr_t;

  static inline int (*following)(Word<Members>...) = nullptr;

  static int intercept(Word<Members>... words) {
    note_caller();
    FileArguments a{};
    ((a.*Members = words), ...);
    return run_file_call(Function, a, static_cast<Count>(a.send_count), [&] { return following(words...); });
  }

  static void add(Entries& entries, std::string_view name) {
    entries.add(name, following, intercept,
                [] { return runtime.world == nullptr || runtime.observer != nullptr; });
  }
};

}  // namespace

void add_file_calls(Entries& entries) {
#define COLLTOOL_MEMBER(name) , &FileArguments::name
#define COLLTOOL_ADD_FILE_CALL(name, SHAPE) \
  FileWrapper<file_##name, int COLLTOOL_FILE_##SHAPE(COLLTOOL_MEMBER)>::add(entries, "File_" #name);
#define COLLTOOL_ADD_WIDE_FILE_CALL(name, SHAPE)                                                       \
  FileWrapper<file_##name, int64_t COLLTOOL_FILE_##SHAPE(COLLTOOL_MEMBER)>::add(entries, "File_" #name \
                                                                                         "_"           \
                                                                                         "c");
  COLLTOOL_FILE_FUNCTIONS(COLLTOOL_ADD_FILE_CALL)
  COLLTOOL_FILE_TRANSFERS(COLLTOOL_ADD_WIDE_FILE_CALL)
#undef COLLTOOL_MEMBER
}

}  // namespace colltool::preload
