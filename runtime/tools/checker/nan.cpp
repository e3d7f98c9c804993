// Finds the first NaN that a rank brings into a reduction. It then spreads to all ranks and to
// later reductions, so only one is reported in a job.
#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "datatype/elements.hpp"
#include "tools/checker/checker.hpp"
#include "tools/checker/finding.hpp"
#include "tools/shared/call_buffers.hpp"

namespace minimpi {
namespace {

template <class Real>
bool has_nan(const std::byte* bytes, int parts) {
  for (int part = 0; part < parts; ++part) {
    Real value{};
    std::memcpy(&value, bytes + part * sizeof value, sizeof value);
    if (__builtin_isunordered(value, value)) {
      return true;
    }
  }
  return false;
}

/// In a float of 16 bits, all that is larger than infinity is NaN.
template <int infinity>
bool has_short_nan(const std::byte* bytes, int parts) {
  std::array<std::uint16_t, 2> numbers{};
  std::memcpy(numbers.data(), bytes, parts * sizeof numbers[0]);
  return std::ranges::any_of(numbers, [](int bits) { return (bits & 0x7fff) > infinity; });
}

using NanTest = bool (*)(const std::byte* bytes, int parts);

/// Null for a type that has no NaN.
NanTest test_for(Format format) {
  switch (format) {
    case Format::float32:
    case Format::complex_float32:
      return has_nan<float>;
    case Format::float64:
    case Format::complex_float64:
      return has_nan<double>;
    case Format::float128:
    case Format::complex_float128:
      return has_nan<Float128>;
    case Format::long_double:
    case Format::complex_long_double:
      return has_nan<long double>;
    case Format::float16:
    case Format::complex_float16:
      return has_short_nan<0x7c00>;
    case Format::bfloat16:
      return has_short_nan<0x7f80>;
    default:
      return nullptr;
  }
}

/// The index of the first item that has one.
std::optional<Count> find_nan(const Buffer& data) {
  std::optional<Count> found;
  Count offset = 0;
  for_each_element_run(*data.type, data.count, [&](const Datatype& basic, Count how_many) {
    const NanTest test = test_for(basic.format());
    std::array<std::byte, 2 * sizeof(Float128)> element{};
    for (Count index = 0; test != nullptr && !found && index < how_many; ++index) {
      data.pack(offset + index * basic.size(), basic.size(), element.data());
      if (test(element.data(), is_complex(basic.format()) ? 2 : 1)) {
        found = (offset + index * basic.size()) / data.type->size();
      }
    }
    offset += how_many * basic.size();
    return !found;
  });
  return found;
}

/// A rank that finds one claims the report, with the identity of its collective in the high half
/// and its own in the low. A lower rank of the same collective takes the claim away.
constexpr std::uint64_t reported = UINT64_MAX;
constexpr int half = 32;

class NanChecker final : public Observer {
 public:
  void on_call(const Call& call) override {
    if (call.traits().until != Until::restart_completes) {
      search(operands_of(call));
    }
  }

  void on_restart(Request& request) override {
    const auto found = persistent_.find(request.handle() % HandleTable::capacity);
    if (found != persistent_.end() && found->second.first == request.handle()) {
      search(found->second.second);
    }
  }

  void on_collective(Comm& comm, std::uint32_t number) override {
    if (const auto found = found_.find(&Call::current()); found != found_.end()) {
      constexpr std::uint64_t scatter = 0x9e3779b1;
      claim(found->second, (comm.context() * scatter + number) << half | (comm.rank() + 1));
    }
  }

  void on_return(const Call& call, int code) override {
    if (call.traits().is_query) {
      return;
    }
    if (code == MPI_SUCCESS && call.traits().until == Until::restart_completes) {
      const int handle = request_made_by(call)->handle();
      persistent_[handle % HandleTable::capacity] = {handle, operands_of(call)};
    }
    const auto entry = found_.extract(&call);
    if (entry &&
        job.header->tools.nan_claim.compare_exchange_strong(entry.mapped().claim, reported)) {
      report(
          FindingKind::nan, Severity::error, entry.mapped().summary,
          "the element counts from 0; later NaNs may follow from this one, and are not reported");
    }
  }

 private:
  struct Operands {
    CallMark call;
    /// Those of each buffer that the call reads.
    std::vector<std::vector<Buffer>> buffers{};
    std::vector<Ref<Datatype>> types{};
  };

  struct Found {
    Sentence summary;
    std::uint64_t claim = 0;
  };

  static Operands operands_of(const Call& call) {
    Operands operands{CallMark::current()};
    const bool reduces =
        std::ranges::count(call.traits().parameters(), Kind::op, &Parameter::kind) > 0;
    for (const BufferUse& use :
         call.traits().buffers().first(reduces ? call.traits().buffer_count : 0)) {
      if (UsedBuffer buffer = find_buffer(call, use); buffer.is_read && !buffer.pieces.empty()) {
        operands.types.emplace_back(buffer.pieces[0].type);
        operands.buffers.push_back(std::move(buffer.pieces));
      }
    }
    return operands;
  }

  void search(const Operands& operands) {
    for (const std::vector<Buffer>& pieces : operands.buffers) {
      Count items_before = 0;
      for (const Buffer& piece : pieces) {
        if (const auto item =
                job.header->tools.nan_claim != reported ? find_nan(piece) : std::nullopt) {
          found_[&Call::current()] = {sentence("brought a NaN into ", operands.call,
                                               ", as element ", items_before + *item)};
          return;
        }
        items_before += piece.count;
      }
    }
  }

  static void claim(Found& found, std::uint64_t ours) {
    std::uint64_t seen = job.header->tools.nan_claim;
    while (seen == 0 || (seen >> half == ours >> half && seen > ours && seen != reported)) {
      if (job.header->tools.nan_claim.compare_exchange_weak(seen, ours)) {
        found.claim = ours;
        return;
      }
    }
  }

  std::unordered_map<const Call*, Found> found_;
  /// By index in the handle table, with the whole handle.
  std::unordered_map<int, std::pair<int, Operands>> persistent_;
};

}  // namespace

Observer& make_nan_checker() {
  return *new NanChecker;
}

}  // namespace minimpi
