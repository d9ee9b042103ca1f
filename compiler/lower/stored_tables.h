#pragma once

#include "lower/cells.h"

#include <map>

namespace atomc::lower {

struct FixedPlan;

/// The tables of a built-in base as they lie in flash, and the code that reads them.
///
/// A table of points is one of their x and one of their y, so that the field's `gather` scans each.
/// The generator stands in for the point at infinity, which has neither.
class StoredTables {
public:
  StoredTables(Integers &integers, Cells &cells, const Options &options, ObjectId context);

  /// Where an entry is, if the arithmetic can take it from there as it stands.
  std::optional<Address> addressOf(ir::VariableId table, const Integer &entry);
  /// to = the entry `first + column`, where `first` is public. Unless the arithmetic's form is the
  /// stored one, the column is public too.
  void read(const Address &to, ir::VariableId table, const Integer &first, const Index &column);
  /// The same for x and y of a finite point. Gives where they are, until the next read.
  Address readAffine(ir::VariableId table, const Integer &first, const Index &column);

private:
  struct Stored {
    std::vector<ObjectId> coordinates;
    /// Whether each entry is the point at infinity, if one is.
    std::optional<ObjectId> infinite;
  };

  Stored store(ir::VariableId table);
  ObjectId addBytes(const std::string &name, std::vector<std::uint64_t> bytes);
  ObjectId addFieldElements(const std::string &name, unsigned count);
  /// Calls a function on elements of the ring, or of the curve's field.
  void callField(const char *name, std::vector<Argument> arguments);
  void fetch(ObjectId to, ObjectId table, const Integer &entry, unsigned bytes);
  void readCoordinate(const Address &to, ObjectId table, const Integer &first, const Index &column);
  void restoreInfinity(const Address &to, ir::VariableId table, const Integer &first,
                       const Index &column);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  const Options &options_;
  const FixedPlan &plan_;
  ObjectId context_;
  std::map<ir::VariableId, Stored> stored_;
  /// One entry's bytes, one coordinate that has been fetched, x and y, and the neutral element.
  ObjectId bytes_, fetched_, affine_, neutral_;
};

} // namespace atomc::lower
