#include "finding/python.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <memory>
#include <span>

#include "base/threads.hpp"
#include "finding/callers.hpp"
#include "segment/job.hpp"

namespace minimpi {
namespace {

constexpr std::size_t most_python_frames = 32;
constexpr std::size_t longest_text = 400;

struct PyObject;

/// PyMethodDef
struct Method {
  const char* name;
  PyObject* (*function)(PyObject* self, PyObject* arguments);
  /// METH_VARARGS
  int flags = 1;
  const char* documentation = nullptr;
};

struct Api {
  template <class Function>
  Function* find(const char* name) {
    void* const function = is_there ? dlsym(RTLD_DEFAULT, name) : nullptr;
    is_there = function != nullptr;
    return reinterpret_cast<Function*>(function);
  }

  /// Python 3.9 has the last of these.
  bool is_there = true;
  int (*is_initialized)() = find<int()>("Py_IsInitialized");
  void* (*thread_state)() = find<void*()>("PyGILState_GetThisThreadState");
  int (*lock)() = find<int()>("PyGILState_Ensure");
  void (*unlock)(int) = find<void(int)>("PyGILState_Release");
  void (*hold)(PyObject*) = find<void(PyObject*)>("Py_IncRef");
  void (*release)(PyObject*) = find<void(PyObject*)>("Py_DecRef");
  void (*take_error)(PyObject**, PyObject**,
                     PyObject**) = find<void(PyObject**, PyObject**, PyObject**)>("PyErr_Fetch");
  void (*set_error)(PyObject*, PyObject*,
                    PyObject*) = find<void(PyObject*, PyObject*, PyObject*)>("PyErr_Restore");
  void (*clear_error)() = find<void()>("PyErr_Clear");
  PyObject* (*current_frame)() = find<PyObject*()>("PyEval_GetFrame");
  PyObject* (*caller_of)(PyObject*) = find<PyObject*(PyObject*)>("PyFrame_GetBack");
  PyObject* (*code_of)(PyObject*) = find<PyObject*(PyObject*)>("PyFrame_GetCode");
  int (*line_of)(PyObject*) = find<int(PyObject*)>("PyFrame_GetLineNumber");
  PyObject* (*attribute)(PyObject*, const char*) =
      find<PyObject*(PyObject*, const char*)>("PyObject_GetAttrString");
  PyObject* (*of_sys)(const char*) = find<PyObject*(const char*)>("PySys_GetObject");
  PyObject* (*str)(PyObject*) = find<PyObject*(PyObject*)>("PyObject_Str");
  PyObject* (*encode)(PyObject*) = find<PyObject*(PyObject*)>("PyUnicode_EncodeFSDefault");
  char* (*bytes_of)(PyObject*) = find<char*(PyObject*)>("PyBytes_AsString");
  long (*number_of)(PyObject*) = find<long(PyObject*)>("PyLong_AsLong");
  PyObject* (*import)(const char*) = find<PyObject*(const char*)>("PyImport_ImportModule");
  PyObject* (*build)(const char*, ...) = find<PyObject*(const char*, ...)>("Py_BuildValue");
  PyObject* (*make_function)(Method*, PyObject*, PyObject*) =
      find<PyObject*(Method*, PyObject*, PyObject*)>("PyCFunction_NewEx");
  PyObject* (*call)(PyObject*, const char*, const char*, ...) =
      find<PyObject*(PyObject*, const char*, const char*, ...)>("PyObject_CallMethod");
};

const Api& python() {
  static const Api api;
  return api;
}

bool runs_python_here() {
  return python().is_there && python().is_initialized() != 0 && python().thread_state() != nullptr;
}

/// Holds the interpreter's lock, and leaves its error state as it was.
class Visit {
 public:
  Visit() { python().take_error(&type_, &value_, &traceback_); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    python().set_error(type_, value_, traceback_);
    python().unlock(state_);
  }

 private:
  /// A thread that holds the interpreter's lock may be waiting for ours.
  LibraryLock::Pause pause_;
  int state_ = python().lock();
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

using Owned = std::unique_ptr<PyObject, void (*)(PyObject*)>;

/// Takes a new reference, or the null of a call that failed.
Owned own(PyObject* object) {
  if (object == nullptr) {
    python().clear_error();
  }
  return {object, python().release};
}

Owned share(PyObject* object) {
  python().hold(object);
  return own(object);
}

Owned get(const Owned& object, const char* name) {
  return own(object ? python().attribute(object.get(), name) : nullptr);
}

std::string words_of(const Owned& object) {
  const Owned words = own(object ? python().str(object.get()) : nullptr);
  const Owned bytes = own(words ? python().encode(words.get()) : nullptr);
  return bytes ? std::string(python().bytes_of(bytes.get())).substr(0, longest_text) : "";
}

ScriptFrame describe_frame(const Owned& code, int line) {
  return {words_of(get(code, "co_name")), words_of(get(code, "co_filename")), line};
}

/// As in Python's own tracebacks, an import statement stands for what lies behind it. So does a
/// call of mpi4py, whose compiled part adds frames to a traceback.
bool is_machinery(const ScriptFrame& frame) {
  return frame.source.starts_with("<frozen importlib") || frame.source.starts_with("mpi4py/MPI") ||
         frame.source.starts_with("src/mpi4py/MPI");
}

Chain chain_within(ChainNumber inner) {
  return inner != ChainNumber::none ? callers_at(site_of(inner)) : Chain{};
}

/// Needs the interpreter's lock.
ChainNumber add_current_frames(ChainNumber inner) {
  using Frames = std::vector<std::pair<PyObject*, int>>;
  constexpr std::size_t most_known = 50'000;
  static auto& known = *new std::map<std::pair<ChainNumber, Frames>, ChainNumber>;
  static std::mutex mutex;  // Some builds of Python have no lock of their own.

  std::pair<ChainNumber, Frames> key{inner, {}};
  key.second.reserve(most_python_frames);
  for (Owned frame = share(python().current_frame());
       frame && key.second.size() < most_python_frames;
       frame = own(python().caller_of(frame.get()))) {
    // The frame keeps its code alive.
    key.second.emplace_back(own(python().code_of(frame.get())).get(),
                            python().line_of(frame.get()));
  }
  {
    const std::scoped_lock lock(mutex);
    const auto found = known.find(key);
    if (found != known.end() || known.size() >= most_known) {
      return found != known.end() ? found->second : inner;
    }
  }
  Chain chain = chain_within(inner);
  for (const auto& [code, line] : key.second) {
    python().hold(code);  // For good, so that no other code gets its address.
    chain.script.push_back(describe_frame(share(code), line));
  }
  std::erase_if(chain.script, is_machinery);
  const ChainNumber number = number_chain(chain);
  const std::scoped_lock lock(mutex);
  return known[key] = number;
}

struct Uncaught {
  std::string words;
  Chain chain;
};

const Uncaught* uncaught = nullptr;

/// Python leaves an exception that it has printed in sys.last_value.
PyObject* on_exit(PyObject* /*self*/, PyObject* /*arguments*/) {
  if (const Owned error = share(python().of_sys("last_value"))) {
    const std::string message = words_of(error);
    Uncaught found{text(words_of(get(get(error, "__class__"), "__name__")),
                        message.empty() ? "" : ": ", message.substr(0, message.find('\n'))),
                   {}};
    std::vector<ScriptFrame>& frames = found.chain.script;
    for (Owned step = get(error, "__traceback__"); const Owned line = get(step, "tb_lineno");
         step = get(step, "tb_next")) {
      frames.push_back(describe_frame(get(get(step, "tb_frame"), "f_code"),
                                      static_cast<int>(python().number_of(line.get()))));
    }
    std::erase_if(frames, is_machinery);
    std::ranges::reverse(frames);
    frames.resize(std::min(frames.size(), most_python_frames));
    uncaught = new Uncaught(std::move(found));
  }
  return python().build("");
}

PyObject* on_question(PyObject* /*self*/, PyObject* /*arguments*/) {
  job.record->script_chain = add_current_frames(ChainNumber::none);
  return python().build("");
}

}  // namespace

bool is_in_python(std::uintptr_t address) {
  using Range = std::pair<std::uintptr_t, std::uintptr_t>;
  static const Range code = [] {
    Range found{0, 0};
    const auto look = [](dl_phdr_info* library, std::size_t /*size*/, void* result) {
      for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
        const std::uintptr_t start = library->dlpi_addr + part.p_vaddr;
        if (part.p_type == PT_LOAD &&
            reinterpret_cast<std::uintptr_t>(python().is_initialized) - start < part.p_memsz) {
          *static_cast<Range*>(result) = {start, part.p_memsz};
        }
      }
      return 0;
    };
    if (python().is_there) {
      dl_iterate_phdr(look, &found);
    }
    return found;
  }();
  return address - code.first < code.second;
}

ChainNumber with_python_frames(ChainNumber inner) {
  if (runs_python_here()) {
    const Visit visit;
    return add_current_frames(inner);
  }
  // mpi4py finalizes MPI when the interpreter is gone.
  Chain chain = chain_within(inner);
  chain.script = {{"Python's exit", "", 0}};
  return number_chain(chain);
}

void watch_python() {
  job.record->runs_script = false;  // An earlier program of this rank may have.
  if (!runs_python_here()) {
    return;
  }
  static Method exit_method{"minimpi_on_exit", on_exit};
  static Method question_method{"minimpi_on_question", on_question};
  const Visit visit;
  const Api& api = python();
  if (const Owned exits = own(api.import("atexit"))) {
    own(api.call(exits.get(), "register", "N", api.make_function(&exit_method, nullptr, nullptr)));
  }
  // Python runs a signal's handler between two steps of the script, or in a sleep.
  struct sigaction earlier{};
  sigaction(script_signal, nullptr, &earlier);
  const Owned signals = own(earlier.sa_handler == SIG_DFL ? api.import("_signal") : nullptr);
  if (signals && own(api.call(signals.get(), "signal", "iN", script_signal,
                              api.make_function(&question_method, nullptr, nullptr)))) {
    own(api.call(signals.get(), "siginterrupt", "ii", script_signal, 0));
    job.record->runs_script = true;
  }
}

void note_script_at_crash(std::span<const std::uintptr_t> stack) {
  if (runs_python_here()) {
    const Chain inner{{stack.begin(), std::ranges::find_if(stack, is_in_python)}};
    const int state = python().lock();
    job.record->crashed_script_chain = add_current_frames(number_chain(inner));
    python().unlock(state);
  }
}

std::optional<Sentence> uncaught_exception() {
  if (uncaught == nullptr) {
    return std::nullopt;
  }
  return sentence("raised ", uncaught->words,
                  call_at({job.process, site_of(number_chain(uncaught->chain))}));
}

}  // namespace minimpi
