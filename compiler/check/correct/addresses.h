#pragma once

#include "check/correct/terms.h"

/// What the operations on words know of addresses. Each is an identity for all bases.
namespace atomc::audit::exact {

/// Some bits of an Address term, in the one form that they have.
Word sliceOfAddress(const Term &address, unsigned from, unsigned width);

/// The bits of a slice of an address, inverted.
Word invertedAddress(Word slice);

/// The slice of an address that two neighbouring parts make up, if they do.
std::optional<Word> joinedAddress(const Part &low, const Part &high);

/// The value and the carry of `add`, as far as addresses settle them.
struct AddressSum {
  std::optional<Word> value;
  std::optional<Word> carry;
};
AddressSum addAddresses(Word a, Word b, Word carry, unsigned width);

/// Whether these are, in some order, the bytes of an address that is not 0.
bool areBytesOfPointer(Word a, Word b);

} // namespace atomc::audit::exact
