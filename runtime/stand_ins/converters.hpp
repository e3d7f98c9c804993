// How arguments cross between the two ABIs. The classes are temporaries that live for one call, and
// write its results back as they end. A null pointer stays null, for the call to reject.
#pragma once

#include <climits>
#include <cstdlib>
#include <type_traits>

#include "library/converter.hpp"
#include MINIMPI_VALUES

namespace minimpi::stand_in {

/// No call gives this as a number or a handle, so a result that still holds it was not set.
constexpr int unset = INT_MIN + 1;

inline int code_out(int code) {
  if (code == MPI_SUCCESS) [[likely]] {
    return code;
  }
  return Error::out(code);
}

inline int code_in(int code) {
  return code == MPI_SUCCESS ? code : Error::in(code);
}

/// `ours` if `pointer` is their sentinel.
template <class Pointer>
Pointer replaced(Pointer pointer, std::intptr_t sentinel, std::type_identity_t<Pointer> ours) {
  return reinterpret_cast<std::intptr_t>(pointer) == sentinel ? ours : pointer;
}

template <class Pointer>
Pointer buffer_in(Pointer buffer) {
  return replaced(buffer, theirs::in_place, MPI_IN_PLACE);
}

inline bool is_in_place(const void* buffer) {
  return buffer_in(buffer) == MPI_IN_PLACE;
}

inline int* weights_in(int* weights) {
  return replaced(replaced(weights, theirs::unweighted, MPI_UNWEIGHTED), theirs::weights_empty,
                  MPI_WEIGHTS_EMPTY);
}

inline MPI_T_pvar_handle tool_handle_in(MPI_T_pvar_handle handle) {
  return replaced(handle, theirs::t_pvar_all_handles, MPI_T_PVAR_ALL_HANDLES);
}

struct Status {
  using Ours = MPI_Status;
  using Theirs = TheirStatus;

  /// A call that is given a status only copies its source, tag and error, if it uses them at all.
  /// They may be unset, so they cross as they are.
  static Ours in(const Theirs& status) {
    Ours ours{status.source, status.tag, status.error, {}};
    status.received().write(ours);
    return ours;
  }

  static Theirs out(const Ours& ours) {
    Theirs status{};
    status.source = ours.MPI_SOURCE;
    status.tag = ours.MPI_TAG;
    status.error = ours.MPI_ERROR;
    status.set(Received::from(ours));
    return status;
  }

  /// For a status that is a result. A call sets the error, the rest, both or neither.
  static void write(const Ours& ours, Theirs& status) {
    if (ours.MPI_ERROR != unset) {
      status.error = code_out(ours.MPI_ERROR);
    }
    if (ours.MPI_SOURCE != unset) {
      status.source = Rank::out(ours.MPI_SOURCE);
      status.tag = Tag::out(ours.MPI_TAG);
      status.set(Received::from(ours));
    }
  }
};

/// What all families have in common, and statuses almost.
template <class Family>
struct Crossing {
  using Ours = typename Family::Ours;
  using Theirs = typename Family::Theirs;
  static constexpr bool is_status = std::is_same_v<Family, Status>;

  static bool is_absent(const Theirs* variable) {
    return variable == nullptr ||
           (is_status && reinterpret_cast<std::intptr_t>(variable) == theirs::status_ignore);
  }

  static void read(Flow flow, const Theirs& variable, Ours& value) {
    if (flow != Flow::out) {
      value = Family::in(variable);
    } else if constexpr (is_status) {
      value.MPI_SOURCE = unset;
      value.MPI_ERROR = unset;
    } else {
      value = (Ours)std::intptr_t{unset};
    }
  }

  static void write(Flow flow, const Ours& value, Theirs& variable) {
    if constexpr (is_status) {
      if (flow == Flow::out) {
        Status::write(value, variable);
        return;
      }
    } else if (flow == Flow::out && (std::intptr_t)value == unset) {
      return;
    }
    variable = Family::out(value);
  }
};

template <class Family, Flow flow>
class Variable : Converter {
 public:
  using Cross = Crossing<Family>;

  explicit Variable(typename Family::Theirs* variable)
      : variable_(Cross::is_absent(variable) ? nullptr : variable) {
    if (variable_ != nullptr) {
      Cross::read(flow, *variable_, value_);
    }
  }

  ~Variable() {
    if (flow != Flow::in && variable_ != nullptr) {
      Cross::write(flow, value_, *variable_);
    }
  }

  operator typename Family::Ours *() { return variable_ != nullptr ? &value_ : nullptr; }

 private:
  typename Family::Theirs* variable_;
  typename Family::Ours value_;
};

/// Ends the job if there is no memory.
void* allocate(std::size_t bytes);

template <class Family, Flow flow>
class List : Converter {
 public:
  using Cross = Crossing<Family>;
  using Ours = typename Family::Ours;

  [[gnu::noinline]] List(typename Family::Theirs* variables, MPI_Count count)
      : variables_(variables), count_(Cross::is_absent(variables) ? 0 : count) {
    if (Cross::is_absent(variables)) {
      values_ = nullptr;
    } else if (count > short_list) {
      values_ = static_cast<Ours*>(allocate(count * sizeof(Ours)));
    }
    for (MPI_Count index = 0; index < count_; ++index) {
      Cross::read(flow, variables[index], values_[index]);
    }
  }

  [[gnu::noinline]] ~List() {
    for (MPI_Count index = 0; flow != Flow::in && index < count_; ++index) {
      Cross::write(flow, values_[index], variables_[index]);
    }
    if (count_ > short_list) {
      std::free(values_);
    }
  }

  operator Ours*() { return values_; }

 private:
  /// Enough for the requests of a halo exchange, which then needs no allocation.
  static constexpr int short_list = 64;

  typename Family::Theirs* variables_;
  MPI_Count count_;
  Ours* values_ = room_;
  Ours room_[short_list];
};

/// The codes of spawned processes. Only the root knows how many there are, so they are converted
/// where they lie.
class ErrorCodes : Converter {
 public:
  ErrorCodes(int* codes, MPI_Count count) : codes_(codes), count_(codes != nullptr ? count : 0) {}
  ~ErrorCodes() {
    for (MPI_Count index = 0; index < count_; ++index) {
      codes_[index] = code_out(codes_[index]);
    }
  }

  operator int*() { return codes_; }

 private:
  int* codes_;
  MPI_Count count_;
};

/// A string for which we may write more than their program has room for. `length` may be null.
template <int OurRoom>
class Text : Converter {
 public:
  Text(char* variable, std::size_t room, int* length)
      : variable_(variable), room_(room), length_(length) {
    letters_[0] = unwritten;
  }

  ~Text() {
    if (letters_[0] != unwritten) {
      const std::size_t used = strnlen(letters_, room_ < OurRoom ? room_ - 1 : OurRoom - 1);
      std::memcpy(variable_, letters_, used);
      variable_[used] = '\0';
      if (length_ != nullptr) {
        *length_ = static_cast<int>(used);
      }
    }
  }

  operator char*() { return variable_ != nullptr ? letters_ : nullptr; }

 private:
  /// No text in UTF-8 has this byte.
  static constexpr char unwritten = '\xff';

  char* variable_;
  std::size_t room_;
  int* length_;
  char letters_[OurRoom];
};

}  // namespace minimpi::stand_in
