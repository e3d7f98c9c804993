#include "tools/checker/finding.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "base/linux.hpp"
#include "datatype/elements.hpp"
#include "segment/job.hpp"

namespace minimpi {

CallMark CallMark::of(const Origin& origin) {
  return {function_numbered(function_number(origin.function)), job.process, origin.site};
}

void append(Sentence& out, const CallMark& call) {
  append(out, call_at({call.process, call.site}, call.function));
}

TypeSignature TypeSignature::of(const Buffer& data, Count most) {
  TypeSignature signature;
  for_each_element_run(*data.type, data.count, [&](const Datatype& basic, Count how_many) {
    how_many = std::min(how_many, most - signature.elements);
    if (how_many > 0) {
      signature.elements += how_many;
      signature.is_packed |= &basic == &predefined_type(MPI_PACKED);
      boost::hash_combine(signature.hash, basic.handle());
      boost::hash_combine(signature.hash, how_many);
      if (signature.runs < signature.first_runs.size()) {
        Run& run = signature.first_runs[signature.runs];
        run.elements = how_many;
        run.type.assign(describe_type(basic));
      }
      ++signature.runs;
    }
    return signature.elements < most;
  });
  return signature;
}

bool TypeSignature::fits(const Buffer& room) const {
  const TypeSignature start = of(room, elements);
  return is_packed || start.is_packed || start.hash == hash;
}

void append(Sentence& out, const TypeSignature& signature) {
  const std::size_t named = std::min(signature.runs, signature.first_runs.size());
  for (std::size_t index = 0; index < named; ++index) {
    const TypeSignature::Run& run = signature.first_runs[index];
    append(out, sentence(index > 0 ? ", " : "", run.elements, " ", run.type.view()));
  }
  append(out, named == 0 ? "nothing" : named < signature.runs ? ", ..." : "");
}

std::uint64_t checksum_of(const Buffer& data) {
  constexpr Count piece_bytes = 4096;
  std::array<char, piece_bytes> piece;  // NOLINT(*-member-init): filled before each use
  std::uint64_t sum = 0;
  for (Count offset = 0; offset < data.bytes(); offset += piece_bytes) {
    const Count length = std::min(piece_bytes, data.bytes() - offset);
    data.pack(offset, length, reinterpret_cast<std::byte*>(piece.data()));
    boost::hash_combine(sum, std::hash<std::string_view>{}(std::string_view(piece.data(), length)));
  }
  mark_defined(&sum, sizeof sum);  // The data need not be.
  return sum;
}

}  // namespace minimpi
