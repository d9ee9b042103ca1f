#include "check/flow/domain.h"

#include "check/flow/far_tables.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::audit {
namespace {

/// A store whose address has more unknown bits than this may be anywhere.
constexpr int enumeratedAddressBits = 12;

unsigned significance(unsigned offset, unsigned bytes, ByteOrder order) {
  return order == ByteOrder::Little ? offset : bytes - 1 - offset;
}

bool mayBeConstant(const Image &image, Value address) {
  // The labels speak only where the bits do not. The locator's arrays are in RAM too.
  if (address.unknown >> 31 != 0 && (address.labels & (label::inRam | label::arrays)))
    return false;
  return std::ranges::any_of(image.sections, [&](const Section &section) {
    return !section.writable && address.bits < section.address + section.size &&
           address.maximum() >= section.address;
  });
}

} // namespace

std::optional<std::uint32_t> FlowDomain::cellsAt(std::uint32_t address, std::uint32_t bytes) {
  Region *region = state_.memory.find(address, bytes);
  if (!region)
    return std::nullopt;
  const std::uint32_t offset = address - region->address;
  region->lowestAccess = std::min(region->lowestAccess, offset);
  return region->first + offset;
}

void FlowDomain::outsideMemory(const char *access, std::uint32_t address) {
  giveUp(access + (" 0x" + llvm::utohexstr(address, true)) +
         ", which is outside the stack, the buffers and the image's data");
}

Labels FlowDomain::checkAddress(Value address, const char *access) {
  const Labels behind = secrets.behind(address.labels);
  if (behind == 0) {
    recover(address);
  } else if (policy_.secretAddresses) {
    seen.addressed |= behind;
  } else {
    // This shows that the argument which points there is no secret value.
    cellsAt(address.bits, 1);
    report(Finding::Kind::Address, current_->address, behind,
           access + std::string(" an address that depends on"));
  }
  return behind;
}

Value FlowDomain::load(Value address, unsigned bytes, ByteOrder order) {
  if (!address.known())
    return loadUnknown(address, bytes, false);
  const auto first = cellsAt(address.bits, bytes);
  if (!first && architecture_.peripheralAt(address.bits) &&
      image_.constantsAt(address.bits + architecture_.dataSpace).empty()) {
    noteGap("reads a peripheral");
    return unknownValue(8 * bytes);
  }
  if (!first && architecture_.dataSpace != 0)
    outsideMemory("reads", address.bits);
  if (!first)
    return loadConstant(address, bytes);

  std::array<Cell, 4> cells;
  for (unsigned offset = 0; offset < bytes; ++offset)
    cells[significance(offset, bytes, order)] = state_.read(*first + offset);

  const Value standIn{0, ~0U, label::standIn, cells[0].origin};
  bool wholeStandIn = (cells[0].labels & label::standIn) && state_.bytesOf(standIn) == bytes;
  for (unsigned index = 0; wholeStandIn && index < bytes; ++index)
    wholeStandIn = cells[index] == cellOf(standIn, index);
  if (wholeStandIn)
    return standIn;

  Value value = state_.resolve(cells[0]).value();
  for (unsigned index = 1; index < bytes; ++index)
    value = value | state_.resolve(cells[index]).value() << 8 * index;
  return value;
}

Value FlowDomain::loadConstant(Value address, unsigned bytes) {
  if (!address.known())
    return loadUnknown(address, bytes, true);
  const auto constants = image_.constantsAt(address.bits);
  if (constants.empty())
    outsideMemory("reads", address.bits);
  // GCC reads a short constant as a whole word, even at the end of its section.
  Value value;
  for (unsigned index = 0; index < bytes; ++index)
    value = value | (index < constants.size() ? constant(constants[index]) : unknownValue(8))
                        << 8 * index;
  return value;
}

Value FlowDomain::loadProgram(Value address, unsigned bytes) {
  const Value value = loadConstant(address, bytes);
  if (const Symbol *table = missedTable(*this, current_->address, address))
    noteGap("seems to miss the table " + quote(table->name) + " at 0x" +
            llvm::utohexstr(table->address, true) + ": its address is cut to 16 bits");
  return value;
}

/// The value is public only if the address is, and all that it may name are constants. Otherwise it
/// has the secrets of the address, or every secret, so that any branch on it is a finding.
Value FlowDomain::loadUnknown(Value address, unsigned bytes, bool constantsOnly) {
  const Labels behind = checkAddress(address, "reads from");
  // Secret addresses are allowed only where there is no cache.
  if (behind != 0 && policy_.secretAddresses && architecture_.cachesFlash &&
      mayBeConstant(image_, address))
    report(Finding::Kind::Address, current_->address, behind,
           "may read cached flash at an address that depends on");
  const bool inConstants =
      constantsOnly || (architecture_.dataSpace == 0 && image_.constantsAt(address.bits).size() >=
                                                            std::uint64_t{address.unknown} + bytes);
  if (behind != 0 || !inConstants)
    loseKey();
  // Any other secret in the address is reason enough to call the value secret.
  if ((behind & ~statusLabel_) != 0 || constantsOnly)
    return unknownValue(8 * bytes, behind);
  return unknownValue(8 * bytes, inConstants ? behind : secrets.all());
}

void FlowDomain::store(Value address, unsigned bytes, Value value, ByteOrder order) {
  if (!address.known())
    return storeUnknown(address, bytes, inspect(value));
  const auto first = cellsAt(address.bits, bytes);
  if (!first && architecture_.peripheralAt(address.bits))
    return noteGap("writes to a peripheral");
  if (!first)
    outsideMemory("writes to", address.bits);
  if ((value.labels & label::standIn) && state_.bytesOf(value) != bytes)
    value = inspect(value);
  if (!workerCalls_.empty())
    noteOutput(address.bits, bytes);
  for (unsigned offset = 0; offset < bytes; ++offset) {
    if (power_) {
      power_->noteStore(*first + offset, value);
      if (*first + offset - encoded_.first < encoded_.cells.size())
        encoded_.cells.clear();
    }
    state_.write(*first + offset, cellOf(value, significance(offset, bytes, order)));
    if (!value.known())
      state_.writers[*first + offset] = current_->address + 1;
  }
  if (*first + bytes > weakUpdate_.first && *first < weakUpdate_.end)
    weakUpdate_ = {};
}

/// The cell may now be the stored value, or what it was.
void FlowDomain::mayHold(std::uint32_t cell, Labels stored) {
  const Labels before = secrets.behind(state_.resolve(state_.read(cell)).labels);
  state_.write(cell, cellOf(unknownValue(8, before | stored)));
  state_.writers[cell] = current_->address + 1;
}

/// Updates each cell that the address may name, and tells whether that was all of them. A known
/// byte of the stack is spared: it may be a return address, without which the path would end.
bool FlowDomain::storeAtEach(Value address, unsigned bytes, Labels stored) {
  if (std::popcount(address.unknown) > enumeratedAddressBits)
    return false;
  const Region *stack = &stackRegion();
  bool all = true;
  std::uint32_t choice = 0;
  do {
    for (unsigned offset = 0; offset < bytes; ++offset) {
      const std::uint32_t place = (address.bits | choice) + offset;
      const Region *region = state_.memory.find(place, 1);
      const std::uint32_t cell = region ? region->first + (place - region->address) : 0;
      if (!region || (region == stack && state_.resolve(state_.read(cell)).unknown == 0))
        all = false;
      else
        mayHold(cell, stored);
    }
    ++state_.work;
    choice = (choice - address.unknown) & address.unknown;
  } while (choice != 0);
  weakUpdate_ = {};
  return all;
}

/// Only a pointer from the locator, changed by nothing but addition, is taken to stay in its array;
/// the report states that assumption. Every cell of the array then gets a weak update, which covers
/// both its old value and the stored one. Any other unknown address is a finding.
void FlowDomain::storeUnknown(Value address, unsigned bytes, Value value) {
  const Labels behind = checkAddress(address, "writes to");
  loseKey();
  const Labels arrays = address.labels & label::arrays;
  const Labels stored = behind | secrets.behind(value.labels);
  if (arrays == 0 || address.labels != arrays) {
    const bool followed = storeAtEach(address, bytes, stored);
    if (behind != 0 && policy_.secretAddresses)
      noteGap("writes at a secret address that did not come from the locator");
    else if (behind == 0 || !followed)
      noteGap("writes to an address that is not known");
    return;
  }
  if (weakUpdate_.arrays == arrays && (stored & ~weakUpdate_.stored) == 0)
    return;
  weakUpdate_ = {.arrays = arrays, .stored = stored, .first = ~0U};
  for (const Secrets::Array &array : secrets.arrays(arrays)) {
    const std::uint32_t first = *cellsAt(array.address, array.bytes);
    for (std::uint32_t index = first; index < first + array.bytes; ++index)
      mayHold(index, stored);
    weakUpdate_.first = std::min(weakUpdate_.first, first);
    weakUpdate_.end = std::max(weakUpdate_.end, first + array.bytes);
    state_.work += array.bytes / 2;
  }
}

std::optional<std::uint32_t> FlowDomain::writerOf(std::uint32_t cell) const {
  return state_.writers[cell] != 0 ? std::optional(state_.writers[cell] - 1) : std::nullopt;
}

Value FlowDomain::argument(unsigned slot) {
  Value value;
  for (unsigned part = 0; part < architecture_.pointerBytes / architecture_.registerBytes; ++part)
    value = value | get(architecture_.argumentRegisters[slot] + part)
                        << 8 * architecture_.registerBytes * part;
  return value;
}

/// Labels the offset with its array, so that the pointer that the locator computes has that label.
void FlowDomain::locate() {
  const Value array = argument(0);
  const Value bytes = argument(1);
  const Value offset = argument(2);
  for (const Value &value : {array, bytes, offset})
    recover(value);
  if (offset.known() || !array.known() || !bytes.known() ||
      !state_.memory.find(array.bits, bytes.bits))
    return;
  const auto label =
      secrets.labelFor(Secrets::Array{array.bits, bytes.bits, secrets.behind(offset.labels)});
  if (!label)
    giveUp("locates in more arrays than the audit tells apart");
  const Value labelled{offset.bits, offset.unknown, *label};
  const unsigned width = 8 * architecture_.registerBytes;
  for (unsigned part = 0; part < architecture_.pointerBytes / architecture_.registerBytes; ++part)
    set(architecture_.argumentRegisters[2] + part, field(labelled, width * part, width));
}

} // namespace atomc::audit
