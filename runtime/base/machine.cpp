#include "base/machine.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstring>

namespace minimpi {
namespace {

template <class Socket, class Address>
bool is_of_an_interface(int family, Address Socket::* field, const Address& address) {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) {
    return false;
  }
  bool is_found = false;
  for (const ifaddrs* one = interfaces; one != nullptr; one = one->ifa_next) {
    is_found |= one->ifa_addr != nullptr && one->ifa_addr->sa_family == family &&
                std::memcmp(&(reinterpret_cast<const Socket*>(one->ifa_addr)->*field), &address,
                            sizeof address) == 0;
  }
  freeifaddrs(interfaces);
  return is_found;
}

std::string first_label(const std::string& name) {
  return boost::to_lower_copy(name.substr(0, name.find('.')));
}

}  // namespace

bool is_this_machine(const std::string& host) {
  if (in_addr address{}; inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET ||
           is_of_an_interface(AF_INET, &sockaddr_in::sin_addr, address);
  }
  if (in6_addr address{}; inet_pton(AF_INET6, host.c_str(), &address) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&address) ||
           is_of_an_interface(AF_INET6, &sockaddr_in6::sin6_addr, address);
  }
  constexpr std::array loopback_names{"localhost", "localhost4", "localhost6", "ip6-localhost",
                                      "ip6-loopback"};
  utsname machine{};
  uname(&machine);
  return std::ranges::count(loopback_names, first_label(host)) != 0 ||
         first_label(host) == first_label(machine.nodename);
}

}  // namespace minimpi
