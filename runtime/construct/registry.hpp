// Pairs of strings that all the job's processes see: open ports, calls to them, published names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace minimpi {

/// Holds the registry's lock while it lives. Several entries may have one key.
class Registry {
 public:
  Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  /// Wakes every process if anything has changed.
  ~Registry();

  /// The value of the oldest entry with that key.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void add(const std::string& key, const std::string& value);
  /// False if there is no such entry.
  bool erase(const std::string& key, const std::string& value);

  /// Grows with every change, and needs no lock.
  static std::uint64_t version();

 private:
  struct Shared;
  static Shared& shared();

  bool is_changed_ = false;
};

}  // namespace minimpi
