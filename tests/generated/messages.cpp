// Point-to-point steps. In each, every rank sends to the one a drawn distance ahead.
#include <memory>

#include "buffer.hpp"
#include "host.hpp"
#include "program.hpp"

namespace generated {
namespace {

// One message out and one in.
struct Exchange {
  Exchange(Step& step, int bytes)
      : comm(step.comm.handle),
        distance(step.comm.size == 1 ? 0 : step.common.between(1, step.comm.size - 1)),
        to((step.comm.rank + distance) % step.comm.size),
        from((step.comm.rank + step.comm.size - distance) % step.comm.size),
        tag(step.comm.next_tag++),
        element(draw_element(step.common)),
        elements(element.count_in(bytes)),
        out(element, draw_layout(step.own), elements, step.common.bits() + to),
        in(element, draw_layout(step.own), elements, step.common.bits()) {
    // Either wildcard alone still matches only this message, unless a stray one is about.
    const int wildcard = step.own.below(5);
    wanted_source = wildcard == 0 ? MPI_ANY_SOURCE : from;
    wanted_tag = wildcard == 1 ? MPI_ANY_TAG : tag;
  }

  template <typename Function, typename... Rest>
  void send(Function function, Rest... rest) {
    function(out.address(), out.count(elements), out.type(), to, tag, comm, rest...);
  }

  template <typename Function, typename Last>
  void receive(Function function, Last last) {
    function(in.address(), in.count(elements), in.type(), wanted_source, wanted_tag, comm, last);
  }

  uint64_t received(const MPI_Status* status) const {
    if (status == nullptr) return in.hash();
    int bytes = 0;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    return mix(mix(in.hash(), bytes), mix(status->MPI_SOURCE, status->MPI_TAG));
  }

  std::string description() const {
    return " of " + std::to_string(elements * element.bytes()) + " bytes to " + std::to_string(to) +
           (wanted_source == MPI_ANY_SOURCE ? ", receive from any source" : "");
  }

  MPI_Comm comm;
  int distance, to, from, tag;
  Element element;
  int elements;
  Buffer out, in;
  int wanted_source, wanted_tag;
};

void open_receive(Step& step, const std::shared_ptr<Exchange>& exchange, const Journal::Entry& entry) {
  MPI_Request request = MPI_REQUEST_NULL;
  exchange->receive(MPI_Irecv, &request);
  step.program.requests.push_back({request, RequestKind::message, [=](const MPI_Status* status) {
                                     entry.record(exchange->received(status));
                                   }});
}

// Ends both requests of an exchange that has been started, maybe after a collective.
void finish_round(Step& step, MPI_Request (&requests)[2], RequestKind kind,
                  const std::function<void(const MPI_Status*)>& on_receipt) {
  step.program.requests.push_back({requests[0], kind, on_receipt});
  step.program.requests.push_back({requests[1], kind, [](const MPI_Status*) {}});
  if (step.common.percent(60)) any_collective(step);
  finish_requests(step);
}

}  // namespace

void blocking_messages(Step& step) {
  Exchange x(step, step.common.bytes());
  MPI_Status status;
  if (step.common.percent(30) || step.comm.size == 1) {
    const Journal::Entry entry = step.begin("Sendrecv" + x.description());
    MPI_Sendrecv(x.out.address(), x.out.count(x.elements), x.out.type(), x.to, x.tag, x.in.address(),
                 x.in.count(x.elements), x.in.type(), x.wanted_source, x.wanted_tag, x.comm, &status);
    return entry.record(x.received(&status));
  }
  const auto send = step.own.one_of({MPI_Send, MPI_Ssend});
  const std::string probe = step.own.one_of({"no probe", "no probe", "Probe", "Mprobe"});
  const Journal::Entry entry =
      step.begin((send == MPI_Send ? "Send" : "Ssend") + x.description() + ", " + probe);
  // Every cycle of ranks has one that sends first and one that receives first.
  const bool sends_first = x.to > step.comm.rank;
  if (sends_first) x.send(send);
  if (probe == "Mprobe") {
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Mprobe(x.wanted_source, x.wanted_tag, x.comm, &message, &status);
    MPI_Mrecv(x.in.address(), x.in.count(x.elements), x.in.type(), &message, &status);
  } else {
    if (probe == "Probe") MPI_Probe(x.wanted_source, x.wanted_tag, x.comm, &status);
    x.receive(MPI_Recv, &status);
  }
  if (!sends_first) x.send(send);
  entry.record(x.received(&status));
}

// Many messages make arrays of over 64 requests, which MPICH goes through in batches.
void nonblocking_messages(Step& step) {
  const int count = step.common.percent(25) ? step.common.between(33, 70) : 1;
  const Journal::Entry entry = step.begin(std::to_string(count) + " nonblocking sends and receives");
  for (int i = 0; i < count; ++i) {
    const auto exchange = std::make_shared<Exchange>(step, count == 1 ? step.common.bytes() : i);
    open_receive(step, exchange, entry);
    MPI_Request request = MPI_REQUEST_NULL;
    exchange->send(step.own.one_of({MPI_Isend, MPI_Isend, MPI_Issend}), &request);
    step.program.requests.push_back(
        {request, RequestKind::message, [=](const MPI_Status*) { entry.record(exchange->out.hash()); }});
    if (step.own.percent(30)) exchange->out.free_types();
    if (step.own.percent(30)) exchange->in.free_types();
  }
}

// A send before the collective may end only if its receiver, already inside, keeps the host moving.
void send_across_collective(Step& step) {
  const auto exchange = std::make_shared<Exchange>(step, step.common.bytes());
  const bool sends_first = step.own.percent(50);
  open_receive(
      step, exchange,
      step.begin("send" + exchange->description() + (sends_first ? " before" : " after") + " a collective"));
  const auto send = step.own.one_of({MPI_Send, MPI_Ssend});
  if (sends_first) exchange->send(send);
  blocking_collective(step);
  if (!sends_first) exchange->send(send);
}

void persistent_messages(Step& step) {
  Exchange x(step, step.common.bytes());
  const Journal::Entry entry = step.begin("persistent send and receive" + x.description());
  MPI_Request requests[2];
  x.receive(MPI_Recv_init, &requests[0]);
  x.send(MPI_Send_init, &requests[1]);
  for (int round = step.common.between(1, 3); round > 0; --round) {
    x.out.fill(step.own.bits());
    MPI_Startall(2, requests);
    finish_round(step, requests, RequestKind::persistent_message,
                 [&](const MPI_Status* status) { entry.record(x.received(status)); });
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

void partitioned_messages(Step& step) {
// Open MPI can hang, or fail in another nonblocking collective, at a job's first partitioned call.
#if HAS_MPI_4 && !defined(OPEN_MPI)
  const int partitions = step.common.between(1, 4), words = step.common.bytes() / 8 / partitions + 1;
  const int rank = step.comm.rank, size = step.comm.size, tag = step.comm.next_tag++;
  const Element word{"uint64", MPI_UINT64_T, 8};
  Buffer in(word, Layout::predefined, partitions * words, 0),
      out(word, Layout::predefined, partitions * words, 0);
  const Journal::Entry entry =
      step.begin(std::to_string(partitions) + " partitions of " + std::to_string(8 * words) + " bytes");
  MPI_Request requests[2];
  MPI_Precv_init(in.address(), partitions, words, word.scalar, (rank + size - 1) % size, tag,
                 step.comm.handle, MPI_INFO_NULL, &requests[0]);
  MPI_Psend_init(out.address(), partitions, words, word.scalar, (rank + 1) % size, tag, step.comm.handle,
                 MPI_INFO_NULL, &requests[1]);
  for (int round = step.common.between(1, 2); round > 0; --round) {
    out.fill(step.own.bits());
    MPI_Startall(2, requests);
    for (const int partition : step.own.order(partitions)) MPI_Pready(partition, requests[1]);
    finish_round(step, requests, RequestKind::partitioned,
                 [&](const MPI_Status*) { entry.record(in.hash()); });
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
#else
  persistent_messages(step);
#endif
}

}  // namespace generated
