#include "io/collective_access.hpp"

#include <algorithm>

#include "io/agreement.hpp"
#include "io/transfer.hpp"
#include "message/transport.hpp"

namespace minimpi {
namespace {

/// From this length on, a system call for each run costs less than the way through a stage.
constexpr Count shortest_direct_run = 16 << 10;

/// Copies the bytes of `region` from `first` to `end` to a stage that starts at `offset`.
void fill_stage(Stage& stage, Count offset, const Access& access, Count first, Count end) {
  static const std::vector<std::byte> marks(16 << 10, std::byte{1});
  const Region& region = access.region();
  const auto laid_over = [&](std::byte* memory) {
    Buffer tiles = region.tiles;
    tiles.base = displaced(memory, reinterpret_cast<Count>(tiles.base) - offset);
    return tiles;
  };
  for_each_packed_piece(access.stream(), first, end - first,
                        [&](Count from, Count length, std::byte* packed) {
                          laid_over(stage.data.data()).unpack(region.start + from, length, packed);
                        });
  for (Count from = first; from < end; from += std::ssize(marks)) {
    const Count length = std::min(std::ssize(marks), end - from);
    laid_over(stage.marks.data()).unpack(region.start + from, length, marks.data());
  }
}

void write_marked(const SystemFile& file, const Stage& stage, Count offset, Count length) {
  const auto next = [&](int mark, Count from) {
    const void* found = std::memchr(stage.marks.data() + from, mark, length - from);
    return found != nullptr ? static_cast<const std::byte*>(found) - stage.marks.data() : length;
  };
  const auto for_each_marked_run = [&](auto visit) {
    for (Count first = next(1, 0); first < length;) {
      const Count end = next(0, first);
      visit(first, end);
      first = next(1, end);
    }
  };
  Count runs = 0;
  for_each_marked_run([&](Count /*first*/, Count /*end*/) { ++runs; });
  const RunWriter writer(file, {offset, offset + length}, runs, stage.data[length - 1]);
  for_each_marked_run([&](Count first, Count end) {
    writer.write(offset + first, end - first, &stage.data[first]);
  });
}

/// In each round's tally, `least` is the offset of the first byte that is still to be written.
/// `most` is the end of the region in the first round, and then of what was put on the stage.
class CollectiveAccess final : public Request {
 public:
  explicit CollectiveAccess(File& file) : Request(&file), file_(file), agreement_(*file.comm) {}

  void prepare(Way way, const Buffer& data, const std::function<void(Access&)>& place) {
    agreement_.attempt([&] {
      place(access_.emplace(file_, way, data));
      if (way == Way::write && wants_merging()) {
        offer_for_merging();
      } else {
        access_->run();
      }
    });
    agreement_.own.has_veto = file_.are_stages_taken;
    has_stages_ = way == Way::write && !std::exchange(file_.are_stages_taken, true);
  }

  void resume() override {
    const Tally& all = agreement_.all;
    const bool has_more = all.least != Tally::no_least && all.code == MPI_SUCCESS;
    if (!has_more && !staged_offset_) {
      conclude();
      return;
    }
    agreement_.own.least = Tally::no_least;
    agreement_.own.most = 0;
    if (staged_offset_) {
      empty_stage(*std::exchange(staged_offset_, std::nullopt), all.most);
    }
    // Regions interleave if their lengths add up to more than they span.
    if (rounds_++ == 0 && (all.has_veto || all.sum <= all.most - all.least)) {
      if (staged_bytes_ < merged_bytes_) {
        agreement_.attempt([&] { access_->run(); });
      }
    } else if (has_more) {
      staged_offset_ = all.least;
      agreement_.attempt([&] { stage_next_stretch(); });
    }
    begin();
  }

  void cancel() override { agreement_.round().cancel(); }
  void explain(WaitReport& report) const override { agreement_.round().explain(report); }

 private:
  void begin() override { agreement_.round().start_within(*this); }
  void on_part_finished(Request& /*round*/) override { transport->resume_later(*this); }

  [[nodiscard]] bool wants_merging() const {
    const Region& region = access_->region();
    return region.run_length < shortest_direct_run && region.length > 0 && region.is_ascending &&
           file_.comm->size() > 1 && !file_.is_atomic && file_.hints.says("collective_buffering");
  }

  void offer_for_merging() {
    const Region& region = access_->region();
    Tally& own = agreement_.own;
    merged_bytes_ = region.length;
    const Bounds stretch = region.stretch_of(0, region.length);
    own.least = stretch.lower;
    own.most = stretch.upper;
    own.sum = own.most - own.least;
  }

  [[nodiscard]] Stage& stage() const { return file_.shared().stages[rounds_ % 2]; }

  void stage_next_stretch() {
    if (staged_bytes_ == merged_bytes_) {
      return;
    }
    const Region& region = access_->region();
    const Count end = region.bytes_before(checked_sum(*staged_offset_, Stage::capacity));
    if (end > staged_bytes_) {
      agreement_.own.most = region.offset_of(end - 1) + 1;
      fill_stage(stage(), *staged_offset_, *access_, std::exchange(staged_bytes_, end), end);
    }
    if (end < merged_bytes_) {
      agreement_.own.least = region.offset_of(end);
    }
  }

  void empty_stage(Count offset, Count end) {
    if (file_.comm->rank() == 0 && end > offset) {
      agreement_.attempt([&] { write_marked(file_.system_file, stage(), offset, end - offset); });
      std::fill_n(stage().marks.begin(), end - offset, std::byte{0});
    }
  }

  void conclude() {
    if (has_stages_) {
      file_.are_stages_taken = false;
    }
    if (const std::optional<Error> failure = agreement_.failure()) {
      set_error(*failure);
    } else {
      status = access_->status();
    }
    finish();
  }

  File& file_;
  Agreement agreement_;
  std::optional<Access> access_;
  bool has_stages_ = false;
  Count rounds_ = 0;
  /// How much of this rank's region goes through the stages, and how much has.
  Count merged_bytes_ = 0;
  Count staged_bytes_ = 0;
  /// Where the stretch starts that the round under way completes.
  std::optional<Count> staged_offset_;
};

}  // namespace

Ref<Request> start_collective_access(File& file, Way way, const Buffer& data,
                                     const std::function<void(Access&)>& place) {
  const auto request = make<CollectiveAccess>(file);
  request->prepare(way, data, place);
  return started(request);
}

}  // namespace minimpi
