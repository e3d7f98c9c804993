// Pairs of strings. The keys stay in the order in which they were first set.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace minimpi {

class Hints {
 public:
  Hints();
  Hints(std::initializer_list<std::pair<std::string, std::string>> entries);
  Hints(const Hints& other);
  Hints(Hints&& other) noexcept;
  Hints& operator=(Hints other) noexcept;
  ~Hints();

  [[nodiscard]] int size() const;
  [[nodiscard]] const std::string& key_at(int index) const;
  [[nodiscard]] const std::string* find(std::string_view key) const;
  /// Whether the key is set to "true".
  [[nodiscard]] bool says(std::string_view key) const;

  void set(const std::string& key, const std::string& value);
  bool erase(std::string_view key);
  /// Takes from `given` the values of the keys that are here already.
  void update(const Hints& given);

 private:
  struct Entries;
  /// Null until the first is set, as most objects never get one.
  std::unique_ptr<Entries> entries_;
};

}  // namespace minimpi
