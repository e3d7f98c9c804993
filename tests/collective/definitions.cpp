// Each collective against its definition. Every rank can work out what any other contributes, and
// so what it must get itself. Forms, roots, lengths and communicators are drawn from a seed.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "support/ranks.hpp"

// Runs a collective in the trial's form: blocking, nonblocking or persistent.
#define RUN(blocking, nonblocking, ...)                                 \
  run([&] { blocking(__VA_ARGS__, comm); },                             \
      [&](MPI_Request* made) { nonblocking(__VA_ARGS__, comm, made); }, \
      [&](MPI_Request* made) { blocking##_init(__VA_ARGS__, comm, MPI_INFO_NULL, made); })

namespace {

using Values = std::vector<unsigned>;

constexpr unsigned untouched = 0xeeeeeeee;

/// The low half is a factor and the high half a term. Composing such maps does not commute.
unsigned compose(unsigned left, unsigned right) {
  return ((left * right) & 0xffffU) | ((left >> 16U) * (right & 0xffffU) + (right >> 16U)) << 16U;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
void compose_all(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  for (int index = 0; index < *count; ++index) {
    unsigned& result = static_cast<unsigned*>(right)[index];
    result = compose(static_cast<unsigned*>(left)[index], result);
  }
}

/// Where the pieces of the v forms lie: in reverse order, with a gap after each.
struct Spread {
  std::vector<int> counts;
  std::vector<int> starts;
  Values values;

  explicit Spread(const std::vector<Values>& pieces)
      : counts(pieces.size()), starts(pieces.size()) {
    for (std::size_t rank = pieces.size(); rank-- > 0;) {
      counts[rank] = static_cast<int>(pieces[rank].size());
      starts[rank] = static_cast<int>(values.size());
      values.insert(values.end(), pieces[rank].begin(), pieces[rank].end());
      values.push_back(untouched);
    }
  }
};

struct Trial {
  MPI_Comm comm;
  MPI_Op own_op;
  std::mt19937& random;
  int rank = 0;
  int size = 0;
  int count = 0;
  int root = 0;
  int form = 0;
  bool is_in_place = false;
  bool is_sum = false;

  int draw(int bound) { return static_cast<int>(random() % bound); }

  void draw_all() {
    constexpr std::array counts{0, 1, 2, 8, 15, 130, 513, 1100, 4097, 17000};
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    count = counts.at(draw(size > 9 ? 8 : counts.size()));
    root = draw(size);
    form = draw(3);
    is_in_place = draw(2) == 0;
    is_sum = draw(2) == 0;
  }

  template <class Blocking, class Nonblocking, class Persistent>
  void run(Blocking blocking, Nonblocking nonblocking, Persistent persistent) const {
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == 0) {
      blocking();
    } else if (form == 1) {
      nonblocking(&request);
    } else {
      persistent(&request);
      MPI_Start(&request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (form == 2) {
      MPI_Request_free(&request);
    }
  }

  [[nodiscard]] static Values piece(int from, int to, int length) {
    Values values(length);
    std::iota(values.begin(), values.end(), 0x9e3779b9U * (1 + from * 64 + to));
    return values;
  }

  /// The same both ways, as an all-to-all in place needs.
  [[nodiscard]] Values uneven_piece(int from, int to) const {
    return piece(from, to, (from + to + root) % 3 * count / 2);
  }

  template <class PieceOf>
  [[nodiscard]] std::vector<Values> for_all(PieceOf piece_of) const {
    std::vector<Values> pieces;
    pieces.reserve(size);
    for (int other = 0; other < size; ++other) {
      pieces.push_back(piece_of(other));
    }
    return pieces;
  }

  [[nodiscard]] static Values joined(const std::vector<Values>& pieces) {
    Values all;
    for (const Values& values : pieces) {
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }

  /// The fold of the pieces that ranks 0 to `last` have for `to`.
  [[nodiscard]] Values folded(int last, int to, int length) const {
    Values total = piece(0, to, length);
    for (int from = 1; from <= last; ++from) {
      const Values next = piece(from, to, length);
      for (int index = 0; index < length; ++index) {
        total[index] = is_sum ? total[index] + next[index] : compose(total[index], next[index]);
      }
    }
    return total;
  }

  [[nodiscard]] const void* or_in_place(const Values& out, bool may = true) const {
    return is_in_place && may ? MPI_IN_PLACE : out.data();
  }

  [[nodiscard]] MPI_Op op() const { return is_sum ? MPI_SUM : own_op; }

  void broadcast() const {
    Values data = piece(rank, 0, count);
    RUN(MPI_Bcast, MPI_Ibcast, data.data(), count, MPI_UNSIGNED, root);
    CHECK(data == piece(root, 0, count));
  }

  void gather_and_scatter() const {
    const Values own = piece(rank, 0, count);
    Values all(1L * size * count, untouched);
    if (is_in_place) {
      std::ranges::copy(own, all.begin() + 1L * rank * count);
    }
    RUN(MPI_Gather, MPI_Igather, or_in_place(own, rank == root), count, MPI_UNSIGNED, all.data(),
        count, MPI_UNSIGNED, root);
    CHECK(
        (rank != root || all == joined(for_all([&](int from) { return piece(from, 0, count); }))));
    Values back(count);
    RUN(MPI_Scatter, MPI_Iscatter, all.data(), count, MPI_UNSIGNED, back.data(), count,
        MPI_UNSIGNED, root);
    CHECK(back == own);
  }

  void uneven_gather_and_scatter() const {
    const Spread all(for_all([&](int from) { return uneven_piece(from, 0); }));
    const Values own = uneven_piece(rank, 0);
    Values in(all.values.size(), untouched);
    RUN(MPI_Gatherv, MPI_Igatherv, own.data(), all.counts[rank], MPI_UNSIGNED, in.data(),
        all.counts.data(), all.starts.data(), MPI_UNSIGNED, root);
    CHECK(in == (rank == root ? all.values : Values(in.size(), untouched)));
    const bool stays = is_in_place && rank == root;
    Values back(own.size());
    RUN(MPI_Scatterv, MPI_Iscatterv, in.data(), all.counts.data(), all.starts.data(), MPI_UNSIGNED,
        stays ? MPI_IN_PLACE : back.data(), all.counts[rank], MPI_UNSIGNED, root);
    CHECK((stays || back == own));
  }

  void allgather() const {
    const Values own = piece(rank, 0, count);
    Values in(1L * size * count);
    if (is_in_place) {
      std::ranges::copy(own, in.begin() + 1L * rank * count);
    }
    RUN(MPI_Allgather, MPI_Iallgather, or_in_place(own), count, MPI_UNSIGNED, in.data(), count,
        MPI_UNSIGNED);
    CHECK(in == joined(for_all([&](int from) { return piece(from, 0, count); })));
  }

  void uneven_allgather() const {
    const Spread all(for_all([&](int from) { return uneven_piece(from, 0); }));
    const Values own = uneven_piece(rank, 0);
    Values in(all.values.size(), untouched);
    if (is_in_place) {
      std::ranges::copy(own, in.begin() + all.starts[rank]);
    }
    RUN(MPI_Allgatherv, MPI_Iallgatherv, or_in_place(own), all.counts[rank], MPI_UNSIGNED,
        in.data(), all.counts.data(), all.starts.data(), MPI_UNSIGNED);
    CHECK(in == all.values);
  }

  void alltoall() const {
    const Values out = joined(for_all([&](int to) { return piece(rank, to, count); }));
    Values in = is_in_place ? out : Values(out.size());
    RUN(MPI_Alltoall, MPI_Ialltoall, or_in_place(out), count, MPI_UNSIGNED, in.data(), count,
        MPI_UNSIGNED);
    CHECK(in == joined(for_all([&](int from) { return piece(from, rank, count); })));
  }

  void uneven_alltoall() const {
    const Spread out(for_all([&](int to) { return uneven_piece(rank, to); }));
    const Spread expected(for_all([&](int from) { return uneven_piece(from, rank); }));
    Values in = is_in_place ? out.values : Values(out.values.size(), untouched);
    RUN(MPI_Alltoallv, MPI_Ialltoallv, or_in_place(out.values), out.counts.data(),
        out.starts.data(), MPI_UNSIGNED, in.data(), out.counts.data(), out.starts.data(),
        MPI_UNSIGNED);
    CHECK(in == expected.values);

    std::vector<int> offsets = out.starts;
    for (int& offset : offsets) {
      offset *= sizeof(unsigned);
    }
    const std::vector<MPI_Datatype> types(size, MPI_UNSIGNED);
    RUN(MPI_Alltoallw, MPI_Ialltoallw, or_in_place(expected.values), out.counts.data(),
        offsets.data(), types.data(), in.data(), out.counts.data(), offsets.data(), types.data());
    CHECK(in == out.values);
  }

  void reductions() const {
    const Values own = piece(rank, 0, count);
    const auto fresh = [&] { return is_in_place ? own : Values(count); };
    Values in = fresh();
    RUN(MPI_Reduce, MPI_Ireduce, or_in_place(own, rank == root), in.data(), count, MPI_UNSIGNED,
        op(), root);
    CHECK(in == (rank == root ? folded(size - 1, 0, count) : fresh()));
    in = fresh();
    RUN(MPI_Allreduce, MPI_Iallreduce, or_in_place(own), in.data(), count, MPI_UNSIGNED, op());
    CHECK(in == folded(size - 1, 0, count));
    in = fresh();
    RUN(MPI_Scan, MPI_Iscan, or_in_place(own), in.data(), count, MPI_UNSIGNED, op());
    CHECK(in == folded(rank, 0, count));
    in = fresh();
    RUN(MPI_Exscan, MPI_Iexscan, or_in_place(own), in.data(), count, MPI_UNSIGNED, op());
    CHECK((rank == 0 || in == folded(rank - 1, 0, count)));
  }

  void scattered_reductions() const {
    Values out = joined(for_all([&](int to) { return piece(rank, to, count); }));
    Values in = out;
    RUN(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, or_in_place(out), in.data(), count,
        MPI_UNSIGNED, op());
    in.resize(count);
    CHECK(in == folded(size - 1, rank, count));

    const std::vector<int> counts =
        Spread(for_all([&](int to) { return uneven_piece(0, to); })).counts;
    in = out = joined(for_all([&](int to) { return piece(rank, to, counts[to]); }));
    RUN(MPI_Reduce_scatter, MPI_Ireduce_scatter, or_in_place(out), in.data(), counts.data(),
        MPI_UNSIGNED, op());
    in.resize(counts[rank]);
    CHECK(in == folded(size - 1, rank, counts[rank]));
  }
};

}  // namespace

TEST_CASE("each collective gives what its definition says") {
  std::mt19937 random(world_size());
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(compose_all, 0, &op);
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &reversed);
  for (int number = 0; number < 24; ++number) {
    Trial trial{number % 3 == 0 ? reversed : MPI_COMM_WORLD, op, random};
    trial.draw_all();
    INFO("trial ", number, ": count ", trial.count, ", root ", trial.root, ", form ", trial.form);
    trial.broadcast();
    trial.gather_and_scatter();
    trial.uneven_gather_and_scatter();
    trial.allgather();
    trial.uneven_allgather();
    trial.alltoall();
    trial.uneven_alltoall();
    trial.reductions();
    trial.scattered_reductions();
  }
  MPI_Comm_free(&reversed);
  MPI_Op_free(&op);
}
