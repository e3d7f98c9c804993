#include "tools/checker/finding.hpp"

#include <pthread.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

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
  return sum;
}

std::vector<AddressRange> ranges_of(const Buffer& data) {
  std::vector<AddressRange> ranges;
  if (data.bytes() > 0) {
    data.for_each_run(0, data.bytes(), [&](const std::byte* address, Count length) {
      if (ranges.size() < most_runs_compared) {
        ranges.push_back({handle_number(address), handle_number(address) + length});
      }
    });
  }
  std::ranges::sort(ranges);
  return ranges;
}

bool is_on_dead_stack(const void* address) {
  static thread_local const AddressRange stack = [] {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    std::size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &bytes);
      pthread_attr_destroy(&attributes);
    }
    // With no limit on the stack, the heap may grow into the range that the system names.
    constexpr std::size_t usual_limit = 8 << 20;
    const std::uintptr_t end = handle_number(lowest) + bytes;
    return AddressRange{end - std::min(bytes, usual_limit), end};
  }();
  const std::uintptr_t frame = handle_number(Call::current().frame());
  return frame < stack.end && handle_number(address) >= stack.start &&
         handle_number(address) < frame;
}

}  // namespace minimpi
