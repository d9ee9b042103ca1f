#pragma once

#include "ir/schedule.h"

#include <random>

/// Schedules for the tests of the language's passes.
namespace atomc::test {

ir::Schedule readText(const std::string &text);

/// Every schedule of the library and of the lit tests' inputs.
std::vector<ir::Schedule> storedSchedules();

/// A well-typed schedule with loops, branches, arrays and every operator. It computes nothing in
/// particular, and may fault, overflow or never end.
std::string randomSchedule(std::mt19937_64 &random);

} // namespace atomc::test
