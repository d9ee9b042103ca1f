#pragma once

#include "machine/image.h"
#include "references.h"

namespace atomc::audit::testing {

constexpr unsigned slotBytes = 16;

using Semantics = machine::Semantics<FlowDomain>;

const Semantics &flowSemantics(const Architecture &architecture);
machine::Decoder decoderOf(const Image &image);

/// For each opcode that has a rule, some encodings of it.
using Encodings = std::map<std::string, std::vector<std::uint32_t>>;

/// Finds them by decoding random bits, and then their neighbours.
Encodings findEncodings(const Architecture &architecture, const Reference &reference,
                        Random &random);

/// An image whose code is these halfword pairs, one at the start of each slot.
Image imageOf(const Architecture &architecture, const std::vector<std::uint32_t> &encodings);

} // namespace atomc::audit::testing
