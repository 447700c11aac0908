#pragma once

#include <cerrno>
#include <system_error>

#include "qtab/model/errors.h"

namespace qtab {

[[noreturn]] inline void refuse_path(const char* verb, const std::string& path, int error = errno) {
  throw InputError(std::string("cannot ") + verb + ' ' + quote(path) + ": " +
                   std::generic_category().message(error));
}

}  // namespace qtab
