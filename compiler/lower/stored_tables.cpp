#include "lower/stored_tables.h"

#include "arithmetic/arithmetic.h"
#include "lower/built_in_base.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace atomc::lower {

StoredTables::StoredTables(Integers &integers, Cells &cells, const Options &options,
                           ObjectId context)
    : integers_(integers), builder_(integers.builder()), cells_(cells), options_(options),
      plan_(*options.plan), context_(context),
      bytes_(builder_.add(
          {.name = "entry_bytes", .bits = 8, .count = plan_.coordinates * options.modulusBytes()})),
      fetched_(addFieldElements("fetched", 1)), affine_(addFieldElements("affine", 2)),
      neutral_(builder_.add({.name = "neutral", .cell = Object::Cell::Element})) {
  for (const ir::VariableId table : llvm::make_first_range(plan_.tables))
    stored_[table] = store(table);
}

ObjectId StoredTables::addBytes(const std::string &name, std::vector<std::uint64_t> bytes) {
  return builder_.add({.name = name,
                       .storage = Object::Storage::Table,
                       .bits = 8,
                       .count = static_cast<unsigned>(bytes.size()),
                       .entries = std::move(bytes)});
}

ObjectId StoredTables::addFieldElements(const std::string &name, unsigned count) {
  return builder_.add({.name = name,
                       .cell = Object::Cell::Element,
                       .count = count,
                       .below = options_.pointElements});
}

void StoredTables::callField(const char *name, std::vector<Argument> arguments) {
  builder_.callRuntime(std::string(options_.pointElements ? arithmetic::belowPrefix : "") + name,
                       std::move(arguments));
}

StoredTables::Stored StoredTables::store(ir::VariableId table) {
  const FixedSetting &setting = *plan_.setting;
  const std::vector<Known> &entries = plan_.tables.at(table).entries;
  const std::string name = "table_" + plan_.schedule.variables[table].name;
  const auto coordinateOf = [&](const Known &entry, unsigned which) -> const mpz_class & {
    const Known &finite = entry.infinite ? setting.curve->curve.generator : entry;
    return which == 0 ? finite.x : finite.y;
  };
  Stored stored;
  if (std::ranges::any_of(entries, &Known::infinite)) {
    const auto flags = llvm::map_range(entries, [](const Known &entry) { return entry.infinite; });
    stored.infinite = addBytes(name + "_infinite", {flags.begin(), flags.end()});
  }
  if (setting.form == FixedSetting::Form::Bytes) {
    std::vector<std::uint64_t> bytes;
    for (const Known &entry : entries)
      for (unsigned which = 0; which < plan_.coordinates; ++which)
        for (unsigned at = options_.modulusBytes(); at-- > 0;)
          bytes.push_back(mpz_class(coordinateOf(entry, which) >> 8 * at & 0xff).get_ui());
    stored.coordinates = {addBytes(name, std::move(bytes))};
    return stored;
  }
  for (unsigned which = 0; which < plan_.coordinates; ++which) {
    Object object{.name = name + (plan_.coordinates == 1 ? ""
                                  : which == 0           ? "_x"
                                                         : "_y"),
                  .storage = Object::Storage::Table,
                  .cell = Object::Cell::Element,
                  .count = static_cast<unsigned>(entries.size()),
                  .below = options_.pointElements};
    for (const unsigned bits : llvm::make_first_range(setting.limbs))
      for (const Known &entry : entries)
        llvm::append_range(object.limbs[bits], setting.limbsOf(coordinateOf(entry, which), bits));
    stored.coordinates.push_back(setting.separateFlash ? addBytes(object.name, object.limbs.at(8))
                                                       : builder_.add(std::move(object)));
  }
  return stored;
}

std::optional<Address> StoredTables::addressOf(ir::VariableId table, const Integer &entry) {
  if (options_.pointElements || plan_.setting->separateFlash || plan_.setting->stagesEntries())
    return std::nullopt;
  return cells_.addressOf(stored_.at(table).coordinates[0], entry);
}

void StoredTables::fetch(ObjectId to, ObjectId table, const Integer &entry, unsigned bytes) {
  const Integer start =
      integers_.multiply(entry, integers_.constant(bytes), entry.bounds * Bounds::of(bytes));
  integers_.forEach({0, bytes - 1}, [&](const Integer &index) {
    Address byte = cells_.addressOf(to, index);
    byte.asBytes = true;
    builder_.store(byte, builder_.load(cells_.addressOf(table, integers_.add(start, index))));
  });
}

void StoredTables::readCoordinate(const Address &to, ObjectId table, const Integer &first,
                                  const Index &column) {
  const auto sourceOf = [&](const Integer &place) {
    const Integer entry = integers_.add(first, place);
    if (!plan_.setting->separateFlash)
      return pointerTo(cells_.addressOf(table, entry));
    fetch(fetched_, table, entry, plan_.setting->elementBytes);
    return pointerTo({fetched_});
  };
  if (!column.value.secret)
    return callField("copy", {pointerTo(to), sourceOf(column.value)});

  const Bounds span = column.span();
  const Argument lowest = sourceOf(integers_.constant(span.low));
  if (plan_.setting->separateFlash) {
    callField("copy", {pointerTo(to), lowest});
    return integers_.forEach({span.low + 1, span.high}, [&](const Integer &place) {
      const Argument source = sourceOf(place);
      const Word mask =
          integers_.maskOf(integers_.equal(column.value, place), options_.machine.wordBits);
      callField("cmov", {pointerTo(to), source, {Argument::Kind::Limb, {}, mask}});
    });
  }
  const Integer offset = integers_.apply(Op::Subtract, column.value, integers_.constant(span.low),
                                         {0, span.high - span.low});
  callField("gather",
            {pointerTo(to),
             lowest,
             {Argument::Kind::Size, {}, integers_.constant(span.high - span.low + 1).word},
             {Argument::Kind::Size, {}, offset.word},
             {Argument::Kind::Modulus, {context_}}});
}

void StoredTables::restoreInfinity(const Address &to, ir::VariableId table, const Integer &first,
                                   const Index &column) {
  const auto isInfinite = [&](const Integer &place) {
    const Address flag = cells_.addressOf(*stored_.at(table).infinite, integers_.add(first, place));
    return integers_.fromWord(builder_.load(flag), {0, 1}, false);
  };
  Integer condition = column.value.secret ? integers_.constant(0) : isInfinite(column.value);
  const FixedTable &known = plan_.tables.at(table);
  // Only the columns that hold it in some row are tested.
  std::set<unsigned> places;
  for (const auto &[number, entry] : llvm::enumerate(known.entries))
    if (entry.infinite && column.value.secret)
      places.insert(number % known.width);
  for (const unsigned place : places) {
    const Integer isChosen = integers_.equal(column.value, integers_.constant(place));
    const Integer here =
        integers_.apply(Op::And, isChosen, isInfinite(integers_.constant(place)), {0, 1});
    condition = integers_.apply(Op::Or, condition, here, {0, 1});
  }
  if (condition.word.is(0))
    return;
  builder_.callRuntime("from_limb", {pointerTo({neutral_}),
                                     {Argument::Kind::Limb, {}, integers_.constant(1).word},
                                     pointerTo({context_})});
  const Word mask = integers_.maskOf(condition, options_.machine.wordBits);
  builder_.callRuntime("cmov",
                       {pointerTo(to), pointerTo({neutral_}), {Argument::Kind::Limb, {}, mask}});
}

Address StoredTables::readAffine(ir::VariableId table, const Integer &first, const Index &column) {
  for (const unsigned which : {0, 1})
    readCoordinate({affine_, which}, stored_.at(table).coordinates[which], first, column);
  return {affine_};
}

void StoredTables::read(const Address &to, ir::VariableId table, const Integer &first,
                        const Index &column) {
  const Stored &stored = stored_.at(table);
  if (plan_.setting->form == FixedSetting::Form::Bytes) {
    fetch(bytes_, stored.coordinates[0], integers_.add(first, column.value),
          builder_.object(bytes_).count);
    builder_.callRuntime("from_bytes", {pointerTo(to), pointerTo({bytes_}), pointerTo({context_})});
  } else if (!options_.pointElements) {
    readCoordinate(to, stored.coordinates[0], first, column);
  } else {
    const Address point = readAffine(table, first, column);
    builder_.callRuntime("from_affine", {pointerTo(to), pointerTo(point), pointerTo({context_})});
  }
  if (stored.infinite)
    restoreInfinity(to, table, first, column);
}

} // namespace atomc::lower
