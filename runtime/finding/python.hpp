// What reports need from a Python interpreter in this process. Nothing is linked against one: its
// functions are looked up by name, and all belong to its stable interface.
#pragma once

#include <optional>
#include <span>

#include "base/sentence.hpp"
#include "finding/chain.hpp"

namespace minimpi {

/// Whether the address lies in the interpreter's own code.
bool is_in_python(std::uintptr_t address);

/// That chain, continued by this thread's frames of Python. It takes the interpreter's lock, and so
/// lets go of the library's.
ChainNumber with_python_frames(ChainNumber inner);

/// If this is Python, has it tell us of an exception that ends the script, and tell the launcher
/// where the script is when that asks.
void watch_python();

/// Leaves the stack in the process's record, with the script's frames in place of the
/// interpreter's. After a crash, that may hang or crash again.
void note_script_at_crash(std::span<const std::uintptr_t> stack);

/// "raised KeyError: 'x' (run.py:7)", once the script has ended by an exception.
std::optional<Sentence> uncaught_exception();

}  // namespace minimpi
