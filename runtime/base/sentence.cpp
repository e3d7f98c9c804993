#include "base/sentence.hpp"

#include "base/traits.hpp"

namespace minimpi {

Sentence::Sentence(std::string words) : parts{{Part::Type::words, std::move(words)}} {}

std::string Sentence::plain() const {
  std::string whole;
  for (const Part& part : parts) {
    whole += part.words;
  }
  return whole;
}

Sentence::Part call_at(ProcessSite where, FunctionId function) {
  const std::string_view name = function != FunctionId::none ? function_name(function) : "";
  return {Sentence::Part::Type::call, std::string(name), where, function};
}

Sentence::Part location_of(ProcessSite where) {
  return {Sentence::Part::Type::location, "", where};
}

void append(Sentence& out, Sentence::Part part) {
  out.parts.push_back(std::move(part));
}

void append(Sentence& out, const Sentence& more) {
  out.parts.insert(out.parts.end(), more.parts.begin(), more.parts.end());
}

void append_plain(Sentence& out, Sentence::Part::Type type, std::string_view words) {
  out.parts.push_back({type, std::string(words)});
}

}  // namespace minimpi
