#pragma once

#include <string_view>

namespace atomc::target::avr {

/// Inline assembly that sets %0, an upper register, to the byte at offset Z of the table %2, and
/// changes Z. The sum has 24 bits, so the table may lie anywhere in the flash. RAMPZ, at 0x3b, gets
/// its old value back, and so keeps no trace of a secret offset.
constexpr std::string_view flashRead = "subi r30, lo8(-(%2))\n\t"
                                       "sbci r31, hi8(-(%2))\n\t"
                                       "ldi %0, 0\n\t"
                                       "sbci %0, hh8(-(%2))\n\t"
                                       "in r0, 0x3b\n\t"
                                       "out 0x3b, %0\n\t"
                                       "elpm %0, Z\n\t"
                                       "out 0x3b, r0";

} // namespace atomc::target::avr
