#pragma once

#include "arithmetic/amns/system.h"

namespace atomc::amns {

/// The text of a parameter file: JSON, with a checksum of its values.
std::string formatParameters(const Parameters &parameters);

/// Checks the checksum, and then the mathematics. Throws an Error that names `path`.
System parseParameters(std::string_view text, const std::string &path);

System loadParameters(const std::string &path);

} // namespace atomc::amns
