#pragma once

#include <llvm/Support/EndianStream.h>
#include <llvm/Support/raw_ostream.h>

#include <span>

namespace atomc::trace {

/// Writes a matrix of float, double or int64_t in NumPy's .npy format, version 1.0, row by row.
template <class Number> class NpyWriter {
public:
  NpyWriter(llvm::raw_ostream &out, std::size_t rows, std::size_t columns)
      : out_(out), columns_(columns) {
    const llvm::StringRef magic("\x93NUMPY\1\0", 8);
    std::string header = std::string("{'descr': '<") + (std::is_integral_v<Number> ? "i" : "f") +
                         std::to_string(sizeof(Number)) + "', 'fortran_order': False, 'shape': (" +
                         std::to_string(rows) + ", " + std::to_string(columns) + "), }";
    // The data starts at a multiple of 64 bytes, after a newline.
    header.append(63 - (magic.size() + 2 + header.size()) % 64, ' ');
    header += '\n';
    out << magic;
    put(static_cast<std::uint16_t>(header.size()));
    out << header;
  }

  /// A row that is too short is filled with zeros.
  void writeRow(std::span<const Number> row) {
    for (const Number number : row)
      put(number);
    out_.write_zeros((columns_ - row.size()) * sizeof(Number));
  }

private:
  void put(auto number) { llvm::support::endian::write(out_, number, llvm::endianness::little); }

  llvm::raw_ostream &out_;
  std::size_t columns_;
};

} // namespace atomc::trace
