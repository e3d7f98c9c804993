// Error classes and codes, and their words. The library's own codes are just the classes.
#pragma once

#include <string>

namespace minimpi {

/// "MPI_ERR_RANK", or "error 16390".
std::string error_name(int code);
/// What the code stands for; any number is accepted.
std::string error_meaning(int code);

/// MPI_Error_string adds the detail of this thread's latest error to the words for its class.
void remember_error(int code, const std::string& detail);

/// The value of MPI_LASTUSEDCODE.
int& last_used_error_class();

int error_class(int code);
std::string error_string(int code);
int add_error_class();
int add_error_code(int its_class);
void add_error_string(int code, const std::string& words);
void remove_error_class(int its_class);
void remove_error_code(int code);
void remove_error_string(int code);

}  // namespace minimpi
