#pragma once

#include "run/simulator/protocol.h"

#include <array>
#include <cstdint>
#include <fstream>

namespace atomc::simulator {

/// Writes the files of a Leakage.
class LeakageWriter {
public:
  explicit LeakageWriter(const Leakage &leakage) {
    const bool weight = leakage.model == LeakageModel::HammingWeight;
    (weight ? weights_ : distances_).open(leakage.path);
    (weight ? distances_ : weights_).open(leakage.otherPath);
    addresses_.open(leakage.addressPath);
  }

  /// The running instruction replaces a value.
  void wrote(std::uint32_t before, std::uint32_t after) {
    // Both counts at once. Baseline x86-64 has no instruction for one, so each would be a call.
    std::uint64_t ones = std::uint64_t{before ^ after} << 32 | after;
    ones -= ones >> 1 & 0x5555555555555555;
    ones = (ones & 0x3333333333333333) + (ones >> 2 & 0x3333333333333333);
    ones = ((ones + (ones >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x01010101;
    weight_ += ones >> 24 & 0xff;
    distance_ += ones >> 56;
  }

  /// Ends the instruction at this address.
  void retire(std::uint32_t address) {
    weights_.put<2>(weight_);
    distances_.put<2>(distance_);
    addresses_.put<4>(address);
    weight_ = distance_ = 0;
  }

  /// Throws a Fault if anything could not be written.
  void finish() {
    for (File *file : {&weights_, &distances_, &addresses_})
      file->close();
  }

private:
  /// Little-endian numbers. With no path, they go nowhere.
  class File {
  public:
    void open(const std::optional<std::string> &path) {
      path_ = path;
      if (path)
        stream_.open(*path, std::ios::binary);
      check();
    }
    template <unsigned bytes> void put(std::uint32_t number) {
      // A store of a char might change `used_`, for all that the compiler knows.
      char *next = &buffer_[used_];
      used_ += bytes;
      for (unsigned byte = 0; byte < bytes; ++byte)
        next[byte] = static_cast<char>(number >> 8 * byte);
      if (used_ == buffer_.size())
        flush();
    }
    void close() {
      flush();
      stream_.close();
      check();
    }

  private:
    void flush() {
      stream_.write(buffer_.data(), static_cast<std::streamsize>(used_));
      used_ = 0;
    }
    void check() const {
      if (path_ && !stream_)
        throw Fault("cannot write '" + *path_ + "'");
    }

    std::optional<std::string> path_;
    std::ofstream stream_;
    std::array<char, 1 << 16> buffer_{};
    std::size_t used_ = 0;
  };

  File weights_;
  File distances_;
  File addresses_;
  unsigned weight_ = 0;
  unsigned distance_ = 0;
};

} // namespace atomc::simulator
