#include "tools/checker/declared.hpp"

#include <minimpi/buffers.h>

#include <algorithm>
#include <ranges>

#include "base/per_thread.hpp"
#include "finding/callers.hpp"
#include "tools/checker/storage.hpp"
#include "tools/checker/touches.hpp"

namespace minimpi {
namespace {

/// No call has more than three buffers.
thread_local std::array<DeclaredBuffer, 4> declared{};
thread_local std::size_t declared_count = 0;
thread_local Error* refusal = nullptr;
/// The latest arguments of MPI_Get_address, which a struct datatype is likely to name.
struct Members : std::array<DeclaredBuffer, 32> {};
thread_local std::size_t member_count = 0;

constexpr int size_mask = 0xff;

int sort_of(int element) {
  return element >> 8;
}

/// As minimpi/buffers.h codes it. 0 for a type that may carry anything.
int element_of(const Datatype& basic) {
  const Format format = basic.format();
  const int size = static_cast<int>(basic.size());
  const auto is_within = [&](Format first, Format last) {
    return format >= first && format <= last;
  };
  const char sort = format == Format::character                               ? 'c'
                    : is_signed_integer(format)                               ? 'i'
                    : is_within(Format::uint8, Format::uint64)                ? 'u'
                    : is_within(Format::logical8, Format::logical128)         ? 'l'
                    : is_within(Format::float16, Format::complex_long_double) ? 'f'
                                                                              : '\0';
  return sort == 0 ? 0 : MINIMPI_ELEMENT(sort, is_complex(format) ? size / 2 : size);
}

bool is_fortran(const DeclaredBuffer& buffer) {
  return buffer.source >= MINIMPI_FROM_FORTRAN;
}

bool fits(const DeclaredBuffer& buffer, const Datatype& basic, Count bytes) {
  const int ours = sort_of(buffer.element) == 'z' ? MINIMPI_ELEMENT('f', buffer.element & size_mask)
                                                  : buffer.element;
  const int theirs = element_of(basic);
  if (ours == 0 || sort_of(ours) == 'c' || theirs == 0 || ours == theirs) {
    return true;
  }
  if (sort_of(theirs) == 'c') {  // Whole elements of any type may go as their characters.
    return bytes % (ours & size_mask) == 0;
  }
  if (!is_fortran(buffer) && (basic.size() == 1 || sort_of(theirs) == 'l')) {
    return true;
  }
  auto* const handle = as_handle<MPI_Datatype>(basic.handle());
  const bool may_differ_in_sign = is_fortran(buffer) || sort_of(ours) == 'e' ||
                                  handle == MPI_AINT || handle == MPI_OFFSET ||
                                  handle == MPI_COUNT || handle == MPI_INTEGER;
  const auto is_integer = [](int element) {
    return sort_of(element) == 'i' || sort_of(element) == 'u' || sort_of(element) == 'e';
  };
  return may_differ_in_sign && is_integer(ours) && is_integer(theirs) &&
         (ours & size_mask) == (theirs & size_mask);
}

std::string describe_element(const DeclaredBuffer& buffer) {
  const int sort = sort_of(buffer.element);
  const int size = buffer.element & size_mask;
  if (is_fortran(buffer)) {
    return text("is ",
                sort == 'i'   ? "integer"
                : sort == 'l' ? "logical"
                : sort == 'z' ? "complex"
                              : "real",
                "(", size, ")");
  }
  const char* integer = size == 1               ? "char"
                        : size == sizeof(short) ? "short"
                        : size == sizeof(int)   ? "int"
                                                : "long";
  const char* real = size == sizeof(float)    ? "float"
                     : size == sizeof(double) ? "double"
                                              : "long double";
  return text("points to ", sort == 'u' ? "unsigned " : "", sort == 'f' ? real : integer);
}

/// How many bytes from its address the buffer must have.
Count needed_bytes(const DeclaredBuffer& buffer, std::span<const Buffer> pieces) {
  Count needed = 0;
  for (const Buffer& piece : pieces) {
    // Displacements in bytes may lead to other variables, but each item starts in the buffer.
    const bool is_all_inside =
        repeated_type(*piece.type, true) != nullptr || buffer.source == MINIMPI_FORTRAN_COPY;
    const std::uintptr_t end = is_all_inside
                                   ? hull_of(piece).end
                                   : handle_number(piece.items(piece.count - 1, 1).base) + 1;
    if (piece.bytes() > 0) {
      needed = std::max(needed, static_cast<Count>(end - handle_number(buffer.address)));
    }
  }
  return needed;
}

/// Whether to report what may well work.
bool is_checked(const DeclaredBuffer& buffer) {
  return job.has_launcher() && (job.header->settings.check != CheckLevel::off ||
                                (is_fortran(buffer) && is_instrumented()));
}

void check_type(Call& call, std::string_view name, const DeclaredBuffer& buffer,
                const Buffer& piece) {
  const Datatype* given =
      piece.type->stands_for ? find<Datatype>(piece.type->stands_for->datatype) : piece.type;
  const Datatype* repeated = given != nullptr ? repeated_type(*given, false) : nullptr;
  const Datatype* basic = repeated != nullptr ? repeated->sole_element() : nullptr;
  if (basic == nullptr || piece.bytes() == 0 || fits(buffer, *basic, piece.bytes())) {
    return;
  }
  const bool is_only_sign = buffer.source == MINIMPI_FROM_C && basic == &predefined_type(MPI_INT) &&
                            buffer.element == MINIMPI_ELEMENT('u', sizeof(int));
  const bool is_fatal = !is_fortran(buffer) && !is_only_sign;
  if (!is_fatal && !is_checked(buffer)) {
    return;
  }
  note_callers(call);
  const Sentence summary = sentence("called ", CallMark::current(), ", whose ", name, " ",
                                    describe_element(buffer), ", but the datatype is ",
                                    repeated == given ? "" : "made of ", describe_type(*repeated));
  if (is_fatal) {
    end_job(MPI_ERR_TYPE,
            {.kind = FindingKind::buffer_type, .summary = summary, .code = MPI_ERR_TYPE});
  }
  report(FindingKind::buffer_type, Severity::error, summary);
}

void check_size(Call& call, Position position, const DeclaredBuffer& buffer, Count needed) {
  if (std::cmp_less_equal(needed, buffer.bytes)) {
    return;
  }
  const std::string_view name = call.argument(position).parameter->name();
  const Sentence overrun = sentence("has ", buffer.bytes, " bytes, but the call needs ", needed);
  if (buffer.source == MINIMPI_FORTRAN_COPY) {
    fail(MPI_ERR_COUNT, "the array section of ", name, " ", overrun.plain());
  }
  note_callers(call);
  if (!is_fortran(buffer)) {
    end_job(MPI_ERR_BUFFER,
            {.kind = FindingKind::buffer_overrun,
             .summary = sentence("called ", CallMark::current(), ", whose ", name, " ", overrun),
             .code = MPI_ERR_BUFFER});
  }
  report_overrun(call, position, overrun);
}

/// Compares the blocks of a struct datatype with the members whose addresses the program has taken.
void check_members(Call& call, const Buffer& piece) {
  const Datatype* type = piece.type;
  while (type->recipe().combiner == MPI_COMBINER_RESIZED) {
    type = type->recipe().types[0].get();
  }
  if (type->recipe().combiner != MPI_COMBINER_STRUCT || piece.bytes() == 0) {
    return;
  }
  auto& members = per_thread<Members>();
  for (const Block& block : type->map().blocks | std::views::take(members.size())) {
    const Datatype* basic = block.type->as_predefined();
    for (DeclaredBuffer& member : members) {
      if (member.address != displaced(piece.base, block.displacement) || basic == nullptr) {
        continue;
      }
      const bool is_one_char = sort_of(member.element) == 'c' && member.bytes == 1;
      if (is_one_char ? basic->size() > 1 : !fits(member, *basic, block.length * basic->size())) {
        note_callers(call);
        report(
            FindingKind::buffer_type, Severity::error,
            sentence("called ", CallMark::current(), " with a struct datatype that has ",
                     describe_type(*basic), " at displacement ", block.displacement,
                     ", but the argument of MPI_Get_address for that ", describe_element(member)));
      }
      member = {};  // The memory may later hold something else.
    }
  }
}

/// An array and its first row have one address, and either may be meant.
const DeclaredBuffer* longest_at(std::span<const DeclaredBuffer> known, std::intptr_t address) {
  const DeclaredBuffer* longest = nullptr;
  for (const DeclaredBuffer& buffer : known) {
    if (buffer.address == as_handle<const void*>(address) &&
        (longest == nullptr || buffer.bytes > longest->bytes)) {
      longest = &buffer;
    }
  }
  return longest;
}

/// For a call that moves no data. A number after the address is a size, or gets the address.
void check_address(Call& call, std::span<const DeclaredBuffer> known) {
  const DeclaredBuffer* buffer = nullptr;
  for (int position = 0; position < call.traits().parameter_count; ++position) {
    const auto [parameter, value] = call.argument(position);
    if (buffer != nullptr && parameter->sort == Parameter::Sort::number && is_checked(*buffer)) {
      if (parameter->is_value()) {
        check_size(call, static_cast<Position>(position - 1), *buffer, value);
      } else {
        auto& members = per_thread<Members>();
        members[member_count++ % members.size()] = *buffer;
      }
    }
    buffer = parameter->sort == Parameter::Sort::buffer ? longest_at(known, value) : nullptr;
  }
}

}  // namespace

bool declare_buffer(const DeclaredBuffer& buffer) {
  if (buffer.source == MINIMPI_FROM_FORTRAN && !is_checked(buffer)) {
    return false;
  }
  declared[declared_count++ % declared.size()] = buffer;
  return true;
}

void refuse_next_call(int error_class, const char* reason) {
  delete std::exchange(refusal, new Error(error_class, sentence(reason)));
}

void check_declarations(Call& call) {
  const Traits& traits = call.traits();
  if ((declared_count == 0 && member_count == 0 && refusal == nullptr) ||
      Call::own_call_depth > 0) {
    return;
  }
  if (const std::unique_ptr<Error> error{std::exchange(refusal, nullptr)}) {
    declared_count = 0;
    throw Error(*error);
  }
  // A call without buffers may be one of the arguments of the call that is meant.
  if (std::ranges::count(traits.parameters(), Parameter::Sort::buffer, &Parameter::sort) == 0) {
    return;
  }
  const auto known =
      std::span(declared).first(std::min(std::exchange(declared_count, 0), declared.size()));
  if (traits.buffer_count == 0) {
    check_address(call, known);
  }
  for (const BufferUse& use : traits.buffers()) {
    const UsedBuffer used = find_buffer(call, use);
    if (used.pieces.empty()) {
      continue;
    }
    if (member_count > 0) {
      check_members(call, used.pieces[0]);
    }
    if (const DeclaredBuffer* buffer = longest_at(known, call.value(use.address))) {
      const auto with_data = std::ranges::max_element(used.pieces, {}, &Buffer::count);
      check_type(call, call.argument(use.address).parameter->name(), *buffer, *with_data);
      check_size(call, use.address, *buffer, needed_bytes(*buffer, used.pieces));
    }
  }
}

}  // namespace minimpi
