// The input is a kind of checksum, and what a writer sends to a datanode: a request, then packets.
#include "common/transfer/packet.h"

#include <sys/socket.h>

#include "common/transfer/operation.h"
#include "tests/fuzz/fuzz.h"

namespace dassie::test {

void fuzz(std::string_view input) {
  constexpr size_t kFitsASocket = 64 * kKiB;
  const uint8_t type = take_choice(input);
  const ChecksumSpec spec = ChecksumSpec::checked(type % 3, 1 + take_choice(input));
  auto [writer, datanode] = net::Socket::pair();
  writer.write({input.substr(0, kFitsASocket)});
  ::shutdown(writer.descriptor(), SHUT_WR);

  transfer::receive_operation(datanode);
  transfer::receive<proto::BlockHeader>(datanode, kKiB);
  for (transfer::Packet packet; !datanode.at_end();) {
    packet.receive(datanode, spec);
    ensure(packet.data().size() == packet.info().length &&
               packet.sums().size() == spec.sums_size(packet.info().length) &&
               input.contains(packet.bytes()),
           "a packet is what was sent, with a checksum for each chunk");
    ensure(spec.valid_prefix(packet.data(), packet.sums()) <= packet.data().size(),
           "checksums cover only the data");
  }
}

}  // namespace dassie::test
