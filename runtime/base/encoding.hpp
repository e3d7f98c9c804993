// Turns a record into bytes for another process of the job, and back.
//
// A record lists its members in `static auto fields(auto& self)`. A number is written as its digits
// and a colon; a string or a vector as its size, and then its contents.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "base/text.hpp"

namespace minimpi {

template <class Value>
void encode_into(std::string& out, const Value& value) {
  const auto encode_all = [&](const auto&... fields) { (encode_into(out, fields), ...); };
  if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
    append(out, static_cast<long long>(value));
    out += ':';
  } else if constexpr (std::is_same_v<Value, std::string>) {
    encode_into(out, value.size());
    out += value;
  } else if constexpr (requires { value.size(); }) {
    encode_into(out, value.size());
    for (const auto& item : value) {
      encode_into(out, item);
    }
  } else if constexpr (requires { value.second; }) {
    std::apply(encode_all, value);
  } else {
    std::apply(encode_all, Value::fields(value));
  }
}

/// Takes one value from the front of `rest`. False if none is there.
template <class Value>
bool decode_from(std::string_view& rest, Value& value) {
  const auto decode_all = [&](auto&... fields) { return (decode_from(rest, fields) && ...); };
  if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    if (error != std::errc{} || end == rest.end()) {
      return false;
    }
    value = static_cast<Value>(number);
    rest = {end + 1, rest.end()};
    return true;
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = 0;
    if (!decode_from(rest, size) || size > rest.size()) {
      return false;
    }
    if constexpr (std::is_same_v<Value, std::string>) {
      value = rest.substr(0, size);
      rest.remove_prefix(size);
    } else {
      while (value.size() < size) {
        if (!decode_from(rest, value.emplace_back())) {
          return false;
        }
      }
    }
    return true;
  } else if constexpr (requires { value.second; }) {
    return std::apply(decode_all, value);
  } else {
    return std::apply(decode_all, Value::fields(value));
  }
}

template <class Record>
std::string encode(const Record& record) {
  std::string bytes;
  encode_into(bytes, record);
  return bytes;
}

/// Nothing if the bytes are not one whole record, as after a stray write of the program.
template <class Record>
std::optional<Record> decode(std::string_view bytes) {
  Record record{};
  return decode_from(bytes, record) && bytes.empty() ? std::optional(std::move(record))
                                                     : std::nullopt;
}

}  // namespace minimpi
