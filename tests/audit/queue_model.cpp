// The model of a queue that the proof of a driver trusts, against products that are done at once.
#include "check/correct/driver/queue_model.h"

#include "algebra/integers.h"
#include "ir/integer_ops.h"

#include <gtest/gtest.h>

#include <random>

namespace atomc::audit::exact {
namespace {

/// A value is a logarithm, so a product is a sum.
class Logarithms final : public Theory {
public:
  Value named(const std::string & /*name*/) override { return 0; }
  Value literal(const std::string & /*operation*/, const mpz_class & /*number*/) override {
    return 0;
  }
  Value apply(const std::string & /*operation*/, Value a, Value b) override { return a + b; }
  bool test(const std::string & /*operation*/, Value a, Value b) override { return a == b; }
};

void compareWithProducts(const QueueLayout &layout, const mpq_class &rate, unsigned seed) {
  std::mt19937_64 chance(seed);
  Diagrams diagrams(1 << 20);
  Meanings meanings(diagrams);
  Logarithms logarithms;
  meanings.theory = &logarithms;
  const auto valueOf = [&](Node node) { return diagrams.constantOf(node).value(); };
  std::vector<Node> factors, targets, counters, registers(3, diagrams.leaf(1));
  std::vector<Diagrams::Integer> products(3, 1);
  QueueModel model({.rate = rate}, layout, {factors, targets, counters, registers}, diagrams,
                   meanings, [&](ir::Op op, Node a, Node b) {
                     return diagrams.leaf(static_cast<Diagrams::Integer>(
                         ir::applyBinary<algebra::Wide>(op, valueOf(a), valueOf(b))));
                   });
  model.clear(diagrams.leaf(1 << 30));

  unsigned length = 0, overflows = 0, dummies = 0;
  for (unsigned stretch = 0; stretch < 60; ++stretch) {
    // Each stretch has its own mix, so that the queue fills and runs empty.
    const unsigned pushes = chance() % 9, wishes = 4 + chance() % 5;
    for (unsigned step = chance() % (4 * layout.size + 8); step-- > 0;) {
      if (chance() % 8 >= pushes) {
        if (model.pop())
          length > 0 ? --length : ++dummies;
        continue;
      }
      const bool wanted = chance() % 8 < wishes;
      const unsigned target = chance() % products.size();
      const auto factor = static_cast<Diagrams::Integer>(1 + (chance() >> 24));
      const bool overflow = wanted && length == layout.size;
      ASSERT_EQ(model.push(wanted, diagrams.leaf(target), diagrams.leaf(factor)), Node{overflow});
      overflows += overflow;
      if (wanted && !overflow) {
        products[target] += factor;
        ++length;
      }
    }
    if (chance() % 3 != 0)
      continue;
    model.gather();
    unsigned round = 0;
    for (; length > 0; --length) {
      ASSERT_EQ(model.hasEntries(), Diagrams::yes);
      model.consumeNext(round++);
    }
    ASSERT_EQ(model.hasEntries(), Diagrams::no);
    // As in a padded drain.
    model.consumeNext(round);
    for (unsigned index = 0; index < products.size(); ++index)
      ASSERT_EQ(valueOf(registers[index]), products[index]);
  }
  EXPECT_GT(overflows, 0U);
  EXPECT_GT(dummies, 0U);
}

TEST(QueueModel, MultipliesEachAcceptedEntryOnce) {
  const std::vector<QueueLayout> layouts{{1},       {7},           {12, {4}},         {13, {4}},
                                         {47, {4}}, {50, {4, 16}}, {193, {4, 16, 64}}};
  unsigned seed = 0;
  for (const QueueLayout &layout : layouts)
    for (const mpq_class &rate : {mpq_class(1), mpq_class(5, 9)}) {
      SCOPED_TRACE(layout.size);
      compareWithProducts(layout, rate, ++seed);
    }
}

} // namespace
} // namespace atomc::audit::exact
