#include "cli/operation_inputs.h"

#include "cli/batch_rows.h"
#include "request/options.h"
#include "support/files.h"
#include "support/wording.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::cli {
namespace {

constexpr std::size_t largestOperationBatchBytes = std::size_t{1} << 28;

/// The columns of a row, and the input or field that each belongs to.
struct InputLayout {
  Layout columns;
  std::vector<std::string> names;

  void add(const std::string &name, const std::string &column, bool isPoint) {
    names.push_back(name);
    columns.push_back({column, isPoint});
  }
};

/// With each field apart, and each point in two columns or one; then with each input in one column.
std::vector<InputLayout> layoutsOfInputs(const driver::OperationCalls &calls,
                                         const driver::OperationCalls::Texts &given) {
  const auto known = calls.readSome(given);
  std::vector<InputLayout> layouts(3);
  ir::ParameterId id = 0;
  for (const ir::Buffer &input : calls.operation().schedule.operation->inputs) {
    const bool isWhole = input.fields.size() > 1 &&
                         known.lower_bound(id) == known.lower_bound(id + input.fields.size());
    if (isWhole)
      layouts[2].add(input.name, input.name, true);
    for (const ir::Field &field : input.fields) {
      if (known.contains(id++))
        continue;
      const bool isPoint = field.encoding == ir::Field::Encoding::Point;
      layouts[0].add(field.name, field.name + (isPoint ? "_x" : ""), false);
      if (isPoint)
        layouts[0].add(field.name, field.name + "_y", false);
      layouts[1].add(field.name, field.name, isPoint);
      if (!isWhole)
        layouts[2].add(field.name, field.name, isPoint);
    }
  }
  layouts.erase(std::ranges::unique(layouts, {}, &InputLayout::names).begin(), layouts.end());
  return layouts;
}

} // namespace

driver::OperationCalls::Texts readInputOptions(const List &named) {
  driver::OperationCalls::Texts texts;
  for (const auto &[name, text] : request::readAssignments("--param", named, "key=0x2a"))
    texts[name] = {text};
  return texts;
}

std::vector<OperationRow> readOperationRows(const std::string &path,
                                            const driver::OperationCalls &calls,
                                            const driver::OperationCalls::Texts &given) {
  const std::vector<InputLayout> choices = layoutsOfInputs(calls, given);
  if (choices.front().columns.empty())
    throw Error("--param gives every input, so the batch has no column",
                "leave out --batch, or the inputs that it holds");
  std::vector<Layout> layouts;
  layouts.reserve(choices.size());
  for (const InputLayout &choice : choices)
    layouts.push_back(choice.columns);

  std::vector<OperationRow> rows;
  forEachRow(*readTextFile(path, largestOperationBatchBytes), layouts, [&](const BatchRow &row) {
    try {
      if (!row.layout)
        throw Error("expected " +
                        (row.headerCells == 0
                             ? describeLayout(layouts.back())
                             : "the header's " + countOf(row.headerCells, "field", "fields")) +
                        ", and found " + countOf(row.cells.size(), "field", "fields"),
                    "");
      driver::OperationCalls::Texts texts = given;
      for (const auto &[name, cell] :
           llvm::zip(choices[row.layout - layouts.data()].names, row.cells))
        if (const auto [entry, isNew] =
                texts.try_emplace(name, driver::OperationCalls::Text{cell.text, cell.radix});
            !isNew)
          entry->second.text += ',' + cell.text;
      rows.emplace_back(calls.read(texts));
    } catch (const Error &error) {
      rows.emplace_back(error);
    }
  });
  return rows;
}

} // namespace atomc::cli
