#include "methods.h"

#include <vector>

namespace atomc::test {
namespace {

using std::to_string;

class MethodWriter {
public:
  MethodWriter(std::mt19937_64 &random, bool lateSlip)
      : random_(random), parts_(1 + below(5) / 2), rising_(below(2)),
        signed_(rising_ && parts_ < 3 && below(3) == 0),
        width_(signed_ || parts_ > 1 ? 1 : 1 + below(3)), bySquares_(parts_ == 1 && below(3) == 0),
        slipPart_(lateSlip ? below(parts_) : parts_) {}

  std::string write() {
    const std::string type = bySquares_ ? "ring" : "group";
    const std::string count = to_string(parts_);
    text_ =
        "schedule method(m: " + type + ", d: secret bits[k]) -> " + type + " computes m ** d {\n";
    text_ += "let h = " +
             oneOf({"(k + " + count + " - 1) / " + count, "k / " + count + " + 1",
                    "2 * ((k - 1) / (2 * " + count + ") + 1)"}) +
             ";\nreg A = 1;\n";
    for (unsigned part = 0; part < parts_; ++part)
      text_ += "let e" + to_string(part) + " = d[" + to_string(part) + " * h.." +
               to_string(part + 1) + " * h];\n";
    if (rising_)
      writeRising();
    else
      writeFalling();
    return text_ + "return A; }\n";
  }

private:
  unsigned below(std::size_t count) { return random_() % count; }
  std::string oneOf(const std::vector<std::string> &texts) { return texts[below(texts.size())]; }

  std::string times(const std::string &a, const std::string &b) const {
    return bySquares_ ? "(sqr(" + a + " + " + b + ") - sqr(" + a + " - " + b + ")) / 4"
                      : a + " * " + b;
  }

  std::string bit(unsigned part, unsigned offset) {
    std::string read =
        'e' + to_string(part) + '[' + to_string(width_) + " * i + " + to_string(offset) + ']';
    if (part != slipPart_ || offset > 0)
      return read;
    return '(' + read + " ^ (" + oneOf({"i == 12", "k == 37", "k > 20 and i == 1"}) + "))";
  }

  /// A loop over the digits, with the counter i.
  void writeLoop(const std::string &body) {
    const std::string count =
        "(h + " + to_string(signed_ ? 1 : width_ - 1) + ") / " + to_string(width_);
    if (below(2))
      text_ += std::string("for i in ") + (rising_ ? "" : "reverse ") + "0.." + count + " {\n" +
               body + "}\n";
    else if (rising_)
      text_ += "var i = 0;\natomic while i < " + count + " {\n" + body + "i = i + 1; }\n";
    else
      text_ += "var i = " + count + " - 1;\natomic while i >= 0 {\n" + body + "i = i - 1; }\n";
  }

  void squareOften(const std::string &name) {
    text_ += "for j in " + oneOf({"0..h", "reverse 0..h", "1..h + 1"}) + " { " + name + " = sqr(" +
             name + "); }\n";
  }

  void writeFalling() {
    text_ += "reg G[" + to_string(parts_) + "] = m;\n";
    for (unsigned part = 1; part < parts_; ++part) {
      const std::string base = "G[" + to_string(part) + ']';
      text_ += base + " = G[" + to_string(part - 1) + "];\n";
      squareOften(base);
    }
    // A random mask on A, whose inverse Z follows it. It may be renewed in each round.
    const std::string renew = "reg r = random();\nA = A * r;\nZ = Z * inv(r);\n";
    const bool masked = below(2);
    if (masked)
      text_ += "A = random();\nreg Z = inv(A);\n";
    std::string body = masked && below(2) ? renew : "";
    for (unsigned offset = width_; offset-- > 0;) {
      body += masked ? "A = sqr(A);\nZ = sqr(Z);\n" : "A = sqr(A);\n";
      for (unsigned part = 0; part < parts_; ++part)
        body +=
            "A = " + times("A", '(' + bit(part, offset) + " ? G[" + to_string(part) + "] : 1)") +
            ";\n";
    }
    writeLoop(body);
    if (masked)
      text_ += "A = A * Z;\n";
  }

  /// Each part has a bucket for each digit. The signed digit -1 is bucket 2.
  void writeRising() {
    const unsigned digits = signed_ ? 3 : 1 << width_;
    text_ += "reg S = m;\nreg R[" + to_string(parts_ * digits) + "] = 1;\n";
    std::string body;
    for (unsigned part = 0; part < parts_; ++part) {
      const std::string x = 'x' + to_string(part);
      const std::string carry = 'c' + to_string(part);
      std::string digit = bit(part, 0);
      for (unsigned offset = 1; offset < width_; ++offset)
        digit += " + " + to_string(1 << offset) + " * " + bit(part, offset);
      if (signed_) {
        text_ += "var " + carry + " = 0;\n";
        body += "let r" + x + " = " + carry + " + " + digit + ";\n";
        digit = 'r' + x + " == 1 ? 1 + " + bit(part, 1) + " : 0";
      }
      const std::string bucket = "R[" + to_string(part * digits) + " + " + x + ']';
      body += "let " + x + " = " + digit + ";\n" + bucket + " = " + times(bucket, "S") + ";\n";
      if (signed_)
        body += carry + " = r" + x + " == 2 or " + x + " == 2;\n";
    }
    writeLoop(body + "for t in 0.." + to_string(width_) + " { S = sqr(S); }\n");

    for (unsigned part = parts_; part-- > 0;) {
      for (unsigned digit = 1; digit < digits; ++digit) {
        const std::string bucket = "R[" + to_string(part * digits + digit) + ']';
        text_ += signed_ && digit == 2
                     ? "A = A * inv(" + bucket + ");\n"
                     : "for t in 0.." + to_string(digit) + " { A = A * " + bucket + "; }\n";
      }
      if (part > 0)
        squareOften("A");
    }
  }

  std::mt19937_64 &random_;
  unsigned parts_;
  bool rising_;
  bool signed_;
  unsigned width_;
  bool bySquares_;
  unsigned slipPart_;
  std::string text_;
};

} // namespace

std::string randomMethod(std::mt19937_64 &random, bool lateSlip) {
  return MethodWriter(random, lateSlip).write();
}

} // namespace atomc::test
