#pragma once

namespace atomc {

/// The release, as MAJOR.MINOR.PATCH.
const char *version();

} // namespace atomc
