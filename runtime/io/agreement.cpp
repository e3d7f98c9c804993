#include "io/agreement.hpp"

#include <new>

#include "collective/calls.hpp"
#include "message/progress.hpp"

namespace minimpi {
namespace {

void combine_tallies(void* lower_ranks, void* higher_ranks, int* /*count*/,
                     MPI_Datatype* /*type*/) {
  const Tally& lower = *static_cast<Tally*>(lower_ranks);
  Tally& higher = *static_cast<Tally*>(higher_ranks);
  Tally both = lower.code != MPI_SUCCESS ? lower : higher;
  both.least = std::min(lower.least, higher.least);
  both.most = std::max(lower.most, higher.most);
  both.sum = lower.sum + std::min(higher.sum, Tally::no_least - lower.sum);
  both.has_veto = lower.has_veto || higher.has_veto;
  higher = both;
}

Tally agree_once(Comm& comm, const std::function<void(Tally&)>& work) {
  Agreement agreement(comm);
  agreement.attempt([&] { work(agreement.own); });
  agreement.round().start();
  await(agreement.round());
  if (const std::optional<Error> failure = agreement.failure()) {
    throw Error(*failure);
  }
  return agreement.all;
}

}  // namespace

Agreement::Agreement(Comm& comm) {
  const auto type = make<Datatype>(TypeMap{{{0, sizeof(Tally), &byte_type()}}});
  type->commit();
  const LentHandle<MPI_Datatype> lent_type(*type);
  const LentHandle<MPI_Op> lent_op(*make<Op>(Op::Function(combine_tallies), false));
  round_ = allreduce({&own, &all, 1, lent_type.value, lent_op.value}, comm);
  round_->enrol();
}

void Agreement::attempt(const std::function<void()>& work) {
  const auto note = [&](int code, std::string_view reason) {
    if (own.code == MPI_SUCCESS) {
      own.code = code;
      own.rank = round_->comm().rank();
      // The cause comes last, after a name that may be long.
      const std::size_t room = own.reason.size() - 1;
      reason.copy(own.reason.data(), room, reason.size() - std::min(room, reason.size()));
    }
  };
  try {
    work();
  } catch (const Error& error) {
    note(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    note(MPI_ERR_NO_MEM, "out of memory");
  }
}

std::optional<Error> Agreement::failure() const {
  if (all.code == MPI_SUCCESS) {
    return std::nullopt;
  }
  const bool is_own = all.rank == round_->comm().rank();
  return Error(all.code, text(is_own ? "" : text("on rank ", all.rank, ": "), all.reason.data()));
}

void together(Comm& comm, const std::function<void()>& work) {
  agree_once(comm, [&](Tally& /*own*/) { work(); });
}

Count by_first_rank(Comm& comm, const std::function<Count()>& work) {
  const auto first_only = [&](Tally& own) {
    if (comm.rank() == 0) {
      own.most = work();
    }
  };
  return agree_once(comm, first_only).most;
}

void check_same(Comm& comm, Count value, const char* name) {
  const Tally all = agree_once(comm, [&](Tally& own) { own.least = own.most = value; });
  if (all.least != all.most) {
    fail(MPI_ERR_NOT_SAME, name, " is ", all.least, " on one rank and ", all.most,
         " on another; it must be the same on all");
  }
}

}  // namespace minimpi
