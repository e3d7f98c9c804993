// Shows the program's buffers to AddressSanitizer and Valgrind. They do not see what the kernel or
// another process copies, and the sanitizer does not see the library's own loads and stores either.
#include <valgrind/memcheck.h>

#include <unordered_map>

#include "base/encoding.hpp"
#include "finding/callers.hpp"
#include "message/send.hpp"
#include "tools/checker/checker.hpp"
#include "tools/shared/call_buffers.hpp"
#include "tools/shared/words.hpp"

// NOLINTBEGIN(*-reserved-identifier,*-naming): the sanitizer's
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void* __asan_region_is_poisoned(void* start,
                                                                          std::size_t bytes);
[[gnu::weak, gnu::visibility("default")]] void __asan_report_error(void* pc, void* bp, void* sp,
                                                                   void* address, int is_write,
                                                                   std::size_t bytes);
}
// NOLINTEND(*-reserved-identifier,*-naming)

namespace minimpi {
namespace {

/// Has the first `bytes` of the data checked, in the name of the program's call at `site`.
void show_memory(const Buffer& data, Count bytes, bool is_written, Site site) {
  if (bytes == 0) {
    return;
  }
  data.for_each_run(0, bytes, [&](std::byte* address, Count length) {
    if (__asan_region_is_poisoned == nullptr) {
      VALGRIND_CHECK_MEM_IS_ADDRESSABLE(address, length);
    } else if (void* bad = __asan_region_is_poisoned(address, length)) {
      // Its stack begins at the first address, and goes on from the program's frame.
      void* frame =
          Call::is_active() ? *static_cast<void* const*>(Call::current().frame()) : nullptr;
      __asan_report_error(as_handle<void*>(callers_at(site).return_addresses.at(0) - 1), frame,
                          static_cast<void*>(&frame), bad, static_cast<int>(is_written), length);
    }
  });
}

/// The parts of the packed form that Valgrind holds to be uninitialised.
AddressRanges find_undefined(const Buffer& data) {
  AddressRanges found;
  constexpr Count piece_bytes = 4096;
  std::array<std::byte, piece_bytes> piece{};
  std::array<unsigned char, piece_bytes> undefined_bits{};
  VALGRIND_DISABLE_ERROR_REPORTING;  // Memory that is not there has been reported.
  for (Count offset = 0; offset < data.bytes(); offset += piece_bytes) {
    const Count length = std::min(piece_bytes, data.bytes() - offset);
    data.pack(offset, length, piece.data());
    static_cast<void>(VALGRIND_GET_VBITS(piece.data(), undefined_bits.data(), length));
    for (Count index = 0; index < length; ++index) {
      // A byte with some bits set, as of a bit field, counts as initialised.
      const auto at = static_cast<std::uintptr_t>(offset + index);
      if (undefined_bits[index] == UINT8_MAX) {
        (!found.empty() && found.back().end == at ? found.back()
                                                  : found.emplace_back(AddressRange{at, at}))
            .end++;
      }
    }
  }
  VALGRIND_ENABLE_ERROR_REPORTING;
  return found;
}

void mark_undefined(const Buffer& data, Count bytes, const AddressRanges& parts) {
  for (const AddressRange& part : parts) {
    const auto start = static_cast<Count>(part.start);
    if (start < bytes) {
      data.for_each_run(
          start, std::min(static_cast<Count>(part.end), bytes) - start,
          [](std::byte* at, Count length) { VALGRIND_MAKE_MEM_UNDEFINED(at, length); });
    }
  }
}

class SanitizerGuide final : public Observer {
 public:
  void on_call(const Call& call) override {
    if (const auto attached = attached_buffer(call)) {
      show_memory(*attached, attached->bytes(), true, call.site());
    }
    for (const BufferUse& use : call.traits().buffers()) {
      // A receive touches only as much as its message has.
      if (!call.traits().receives || use.access != BufferUse::Access::written) {
        const UsedBuffer buffer = find_buffer(call, use);
        for (const Buffer& piece : buffer.pieces) {
          show_memory(piece, piece.bytes(), buffer.is_written, call.site());
        }
      }
    }
  }

  void on_expose(Window& /*window*/, const void* base, Count bytes) override {
    show_memory(Buffer::of_bytes(base, bytes), bytes, true, Call::current().site());
  }

  void on_send(Send& send) override {
    // A persistent send's buffer may have been freed since the call that named it.
    show_memory(send.buffer(), send.is_persistent ? send.buffer().bytes() : 0, false,
                send.origin.site);
    if (is_under_valgrind()) {
      if (const AddressRanges parts = find_undefined(send.buffer()); !parts.empty()) {
        post_bytes(send.peer().process(), PacketKind::annotation, Topic::undefined_bytes,
                   encode(parts));
      }
    }
  }

  void on_conclude(Request& request) override {
    const auto* send = dynamic_cast<const Send*>(&request);
    // Once MPI_Request_get_status has seen it complete, its buffer may be gone.
    if (send != nullptr && !send->peer().is_null() && !request.is_seen_complete) {
      show_memory(send->buffer(), send->buffer().bytes(), false, send->origin.site);
    }
  }

  void on_match(Receive& receive, const Packet& first, const std::string& annotation) override {
    const Count bytes = std::min(first.message_bytes(), receive.buffer().bytes());
    if (channel_of(receive.peer().context) != Channel::collectives) {
      show_memory(receive.buffer(), bytes, true, receive.origin.site);
    }
    if (!is_under_valgrind()) {
      return;
    }
    auto parts = decode<AddressRanges>(bytes_in(annotation, Topic::undefined_bytes));
    if (first.kind == PacketKind::tiny) {
      mark_defined(first.tiny.data(), bytes);
      mark_undefined(Buffer::of_bytes(first.tiny.data(), bytes), bytes,
                     parts.value_or(AddressRanges{}));
    } else {
      undefined_[&receive] = std::move(parts).value_or(AddressRanges{});
    }
  }

  void on_received(Receive& receive) override {
    if (const auto parts = undefined_.extract(&receive); parts && receive.status.bytes > 0) {
      receive.buffer().for_each_run(0, receive.status.bytes, [](std::byte* at, Count length) {
        VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(at, length);
      });
      mark_undefined(receive.buffer(), receive.status.bytes, parts.mapped());
    }
  }

 private:
  std::unordered_map<const Receive*, AddressRanges> undefined_;
};

}  // namespace

Observer* make_sanitizer_guide() {
  // Valgrind's other tools, which count and time, should see the usual paths.
  char bits = 0;
  const bool has_memcheck = VALGRIND_GET_VBITS(&bits, &bits, 1) != 0;
  return __asan_region_is_poisoned != nullptr || has_memcheck ? new SanitizerGuide : nullptr;
}

}  // namespace minimpi
