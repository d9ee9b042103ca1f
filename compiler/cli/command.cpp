#include "cli/command.h"

#include "support/files.h"
#include "support/number.h"

namespace atomc::cli {

std::optional<mpz_class> Text::natural(Radix radix) const {
  return given() ? std::optional(readNaturalArgument(*this, spelled(), radix)) : std::nullopt;
}

std::optional<std::uint64_t> Text::naturalOf(unsigned bits) const {
  const std::optional<mpz_class> number = natural();
  if (number && bitLength(*number) > bits)
    throw Error(spelled() + " has more than " + std::to_string(bits) + " bits",
                "use a smaller number");
  return number ? std::optional(number->get_ui()) : std::nullopt;
}

std::optional<unsigned> Text::count(unsigned limit) const {
  return given() ? std::optional<unsigned>(readCountArgument(*this, spelled(), limit))
                 : std::nullopt;
}

List::List(cl::SubCommand &subcommand, llvm::StringRef flag, llvm::StringRef value,
           llvm::StringRef help, bool commaSeparated)
    : list(flag, cl::desc(help), cl::value_desc(value), cl::sub(subcommand),
           flag.size() == 1 ? cl::Prefix : cl::NormalFormatting) {
  if (commaSeparated)
    setMiscFlag(cl::CommaSeparated);
}

RequestOptions::RequestOptions(cl::SubCommand &subcommand, request::Commands command) {
  using Texts = std::vector<std::string>;
  for (const request::Option &option : request::allOptions()) {
    if ((option.commands & command) == 0)
      continue;
    auto &texts = options_.emplace_back(&option, nullptr).second;
    if (option.shape != request::Shape::One)
      texts = [list = std::make_shared<List>(subcommand, option.flag, option.value, option.help,
                                             option.shape == request::Shape::CommaList)] {
        return Texts(list->begin(), list->end());
      };
    else if (option.value.empty())
      texts = [on = std::make_shared<Switch>(subcommand, option.flag, "", option.help)] {
        return Texts(on->given(), *on ? "true" : "false");
      };
    else
      texts = [text = std::make_shared<Text>(subcommand, option.flag, option.value, option.help)] {
        return Texts(text->given(), text->getValue());
      };
  }
}

request::Request RequestOptions::read(const std::string &schedule) const {
  request::Request request{schedule};
  for (const auto &[option, textsOf] : options_)
    if (const std::vector<std::string> texts = textsOf(); !texts.empty())
      option->parse(*option, texts, request);
  return request;
}

} // namespace atomc::cli
